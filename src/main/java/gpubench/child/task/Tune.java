package gpubench.child.task;

import gpubench.child.timing.Tuner;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Role;
import gpubench.results.Tuning;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Searches from a kernel that has passed the gate, and leaves the fastest variant in use. The
 * search continues from {@code earlier}, and reports its state before each candidate runs.
 */
public record Tune(Pack pack, Role role, int datasetMib, TuningLimit limit, TuningState earlier)
    implements Task<TuningState> {
  public Tune(Pack pack, Role role, int datasetMib, TuningLimit limit) {
    this(pack, role, datasetMib, limit, TuningState.START);
  }

  /**
   * Runs the whole search. A candidate that crashes or hangs is dropped, and a new child process
   * tries the remaining candidates.
   */
  public Tuning searchOn(Bench bench, Progress progress) {
    Recovery recovery = new Recovery(bench, progress);
    AtomicReference<TuningState> latest = new AtomicReference<>(earlier);
    while (true) {
      try {
        return bench
            .call(new Tune(pack, role, datasetMib, limit, latest.get()), latest::set)
            .soFar();
      } catch (BenchException e) {
        TuningState state = latest.get();
        // With no candidate running, the default variant itself has failed.
        if (state.running().isEmpty() || Recovery.endsTheRun(e)) {
          throw e;
        }
        progress.note(
            String.format(
                "tune %s: dropping %s: %s",
                role, String.join(" and ", state.running()), e.firstLine()));
        recovery.recoverFrom(e);
        latest.set(state.afterFault(e.getMessage()));
      }
    }
  }

  @Override
  public TuningState run(DeviceContext context) {
    Tuner tuner =
        new Tuner(context.verified(pack, role), datasetMib, limit, context.target.shape() != null);
    Tuning tuning = tuner.resume(earlier, context::report);
    tuner
        .replacement()
        .ifPresent(winner -> context.noteVerdict(winner.kernel, Optional.of(winner)));
    return TuningState.finished(tuning);
  }
}
