package gpubench.results;

import java.util.List;

/** One run's answer to a question of a study. The first row of each table holds its headings. */
public record Answer(
    Question question, String sentence, List<List<List<String>>> tables, List<Curve> curves)
    implements Description.Part {
  /** The questions that a study can answer. Its page has a section for each that was asked. */
  public enum Question {
    COMPARISON("How do the hashes compare?"),
    PARAMETERS("What if a parameter changes?"),
    PROGRAMS("Are some programs faster than others?"),
    PARTIAL_STORAGE("What does storing only part of the dataset gain?"),
    MEMORY("What would wider reads or a larger dataset cost?");

    public final String words;

    Question(String words) {
      this.words = words;
    }
  }

  /** Declares the answer for a study's page, and its sentence for the run's summary. */
  public void addTo(List<Description.Part> out) {
    out.add(this);
    out.add(Metric.remark(Tag.ANSWER, sentence));
  }
}
