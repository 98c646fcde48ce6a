package gpubench.run.step;

import gpubench.results.StepResult;

/**
 * One part of a run after the gate, such as the raw run or the sweep. A step has no state: it reads
 * its options from the {@link RunPlan}, sends tasks to the child JVM through the {@link
 * StepContext}, and saves what they return as its {@link StepResult}. {@link RunPlan#STEPS} lists
 * the steps, and {@link MemoryStep} is a short example.
 *
 * <p>A run calls {@link #pending}, {@link #largestDatasetMib}, {@link #build} and {@link #run}, in
 * that order. It calls one method on every step before it goes on to the next method.
 */
public interface Step {

  /** The rough time for one compile, and for measuring one rate apart from its batches. */
  double USUAL_SECONDS = 1.5;

  /** The rough time for building a study's baseline, and for timing a point in turns with it. */
  double USUAL_SECONDS_IN_TURNS = 8;

  /** Returns the name under which the step appears in messages, and in a fleet's display. */
  String name();

  /** Returns what result.json holds for the step until it has run. */
  StepResult pending(RunPlan plan);

  /**
   * Estimates the step's length, for the progress bar and for a fleet's deadline. The default is
   * the time for one rate.
   */
  default double usualSeconds(RunPlan plan) {
    return USUAL_SECONDS + 0.2 * plan.batches();
  }

  /** Returns the largest dataset that the step reads, so that one build can serve every step. */
  default int largestDatasetMib(StepContext context) {
    return 0;
  }

  /** Compiles the step's kernels, so that an error shows before anything is timed. */
  default void build(StepContext context) {}

  /** Whether the step runs last, on one device at a time, after the measuring process has ended. */
  default boolean runsAlone() {
    return false;
  }

  void run(StepContext context);
}
