package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.timing.Tuner;
import gpubench.pack.recipe.Role;
import gpubench.results.Tuning;
import java.util.Optional;

/**
 * Searches from a kernel that has passed the gate, and leaves the fastest variant in use. The
 * search continues from {@code earlier}, and reports its state before each candidate runs.
 */
public record Tune(
    PackHandle pack, Role role, int datasetMib, TuningLimit limit, TuningState earlier)
    implements Task<TuningState> {
  public Tune(PackHandle pack, Role role, int datasetMib, TuningLimit limit) {
    this(pack, role, datasetMib, limit, TuningState.START);
  }

  public Tune continuing(TuningState state) {
    return new Tune(pack, role, datasetMib, limit, state);
  }

  @Override
  public TuningState run(DeviceContext context) {
    Tuner tuner =
        new Tuner(context.verified(pack, role), datasetMib, limit, context.target.shape() != null);
    Tuning tuning = tuner.resume(earlier, context::report);
    Optional<Gate.Verified> replacement = tuner.replacement();
    replacement.ifPresent(winner -> context.noteVerdict(winner.kernel, replacement));
    return TuningState.finished(tuning);
  }
}
