package gpubench.run;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What every step does around its own work: keeps its time, and records what came of it. */
record Steps(RunFolder folder, Progress log) {
  void update(Consumer<RunRecord> change) {
    folder.update(change);
  }

  void enter(Stage stage) {
    update(run -> run.stage = stage);
  }

  /** The seconds are saved with the step's own update, which follows. */
  <T> T timed(String step, Supplier<T> work) {
    long start = System.nanoTime();
    T result = work.get();
    folder.addSeconds(step, (System.nanoTime() - start) / 1e9);
    return result;
  }

  /** A lack of memory costs only this step. */
  <T> Outcome<T> ifItFits(String step, Supplier<Outcome<T>> work) {
    return skipOn(Set.of(Failure.OUT_OF_MEMORY), step, work);
  }

  /** For a size that the user did not ask for, which the pack's expressions may refuse too. */
  <T> Outcome<T> ifPossible(String step, Supplier<Outcome<T>> work) {
    return skipOn(Set.of(Failure.OUT_OF_MEMORY, Failure.BAD_INPUT), step, work);
  }

  private <T> Outcome<T> skipOn(Set<Failure> failures, String step, Supplier<Outcome<T>> work) {
    try {
      return work.get();
    } catch (BenchException e) {
      if (!failures.contains(e.failure())) {
        throw e;
      }
      return skip(step, e.getMessage());
    }
  }

  <T> Outcome<T> skip(String step, String reason) {
    log.note(step + ": n/a: " + reason);
    return new Outcome.Skipped<>(reason);
  }
}
