package gpubench.run.step;

import gpubench.results.StepResult;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/**
 * One part of a run after the gate. Its fields are its options, as in a picocli mixin. One instance
 * serves every device, so whatever it learns belongs in its result.
 */
public interface Step<R extends StepResult> {
  /** About what a rate takes apart from its batches, or a compile. */
  double USUAL_SECONDS = 5;

  /** Returns a new one of each, in the order of META-INF/services, which is that of a run. */
  static List<Step<?>> all() {
    return ServiceLoader.load(Step.class).stream()
        .<Step<?>>map(ServiceLoader.Provider::get)
        .toList();
  }

  /** Returns the name under which a fleet shows it. */
  String name();

  /** Returns its result before it has run. */
  R pending(RunPlan plan);

  /** Returns its options for result.json. */
  default Map<String, Object> options(RunPlan plan) {
    return Map.of();
  }

  /** Returns about how long it takes, for a fleet's deadline. The default is that of one rate. */
  default double usualSeconds(RunPlan plan) {
    return USUAL_SECONDS + 0.3 * plan.batches();
  }

  /** Returns the largest dataset that it wants, so that one build before the gate can serve all. */
  default int largestDatasetMib(StepContext context) {
    return 0;
  }

  /** Compiles its kernels, so that an error shows before anything is timed. */
  default void build(StepContext context) {}

  /** Whether it runs last and on one device at a time, once the measuring process has ended. */
  default boolean runsAlone() {
    return false;
  }

  void run(StepContext context);
}
