package gpubench.results;

/** One step's part of a run: a record whose components are top-level fields of result.json. */
public interface StepResult {
  /** Declares what the summary, the row, the report and {@code compare} show of it. */
  void describe(Run run, Description out);

  /** Declares what belongs after the entries of the later steps. */
  default void conclude(Run run, Description out) {}

  /** Works its figures out again from its samples, for {@code verify}. */
  void check(Run run, FigureCheck check);

  /** Adds its text files to the run folder. */
  default void write(StepFiles files) {}

  /** Whether it stopped the run because a pack failed the vectors. */
  default boolean failedItsGate() {
    return false;
  }
}
