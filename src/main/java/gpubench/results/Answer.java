package gpubench.results;

import java.util.List;

/** One run's answer to a question of a study. The first row of each table holds its headings. */
public record Answer(
    Question question, String sentence, List<List<List<String>>> tables, List<Curve> curves)
    implements Description.Part {
  /** The questions that a study can answer. Its page has a section for each. */
  public enum Question {
    COMPARISON("How do the hashes compare?", "study PACK PACK"),
    PARAMETERS("What if a parameter changes?", "--vary NAME=A,B,C"),
    PROGRAMS("Are some programs faster than others?", "--programs 20"),
    PARTIAL_STORAGE("What does storing only part of the dataset gain?", "--stored 0,50,75,90,99"),
    MEMORY("What would wider reads or a larger dataset cost?", "--memory 64,256,1024");

    public final String words;

    /** An example of the option that makes a study answer the question. */
    public final String option;

    Question(String words, String option) {
      this.words = words;
      this.option = option;
    }
  }

  /** Declares the answer for a study's page, and its sentence for the run's summary. */
  public void addTo(List<Description.Part> out) {
    out.add(this);
    out.add(Metric.remark(Tag.ANSWER, sentence));
  }
}
