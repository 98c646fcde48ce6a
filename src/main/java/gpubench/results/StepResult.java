package gpubench.results;

import java.util.List;

/**
 * One step's part of a {@link Run}: a record whose components are top-level fields of result.json.
 *
 * <p>A result holds only what was measured. The sentences, cells and charts about it are derived in
 * {@link #describe}, so a stored run prints just as a new one does. {@code CostsResult} is a small
 * example. {@code ResultReader} lists the implementations.
 */
public interface StepResult {
  /** Adds the step's metrics, curves and doubts to {@code out}. */
  void describe(Run run, List<Description.Part> out);

  /** Recomputes the step's figures from any samples that it stores, for {@code verify}. */
  default void check(Run run, FigureCheck check) {}

  /** Adds the step's text files to the run folder. */
  default void write(StepFiles files) {}

  /** Whether the step stopped the run because a pack failed its test vectors. */
  default boolean failedItsGate() {
    return false;
  }
}
