package gpubench.results;

/** What a designer rents a card to learn. A study's page has a section for each. */
public enum Question {
  COMPARISON("How do the hashes compare?", "study PACK PACK"),
  PARAMETERS("What if a parameter changes?", "--vary NAME=A,B,C"),
  PROGRAMS("Are some programs faster than others?", "--programs 20"),
  PARTIAL_STORAGE("What does storing only part of the dataset gain?", "--stored 0,50,75,90,99"),
  MEMORY("What would wider reads or a larger dataset cost?", "--memory 64,256,1024");

  public final String words;

  /** What makes a study measure it. */
  public final String option;

  Question(String words, String option) {
    this.words = words;
    this.option = option;
  }
}
