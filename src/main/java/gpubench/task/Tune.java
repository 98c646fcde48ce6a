package gpubench.task;

import gpubench.pack.Pack;
import gpubench.recipe.Role;
import gpubench.result.Tuning;
import gpubench.timing.Tuner;
import java.util.Optional;

/** Searches from a kernel that has passed the gate, and leaves the fastest variant in use. */
public record Tune(Pack pack, Role role, int datasetMib, Tuner.TimeLimit limit)
    implements Task<Tuning> {

  @Override
  public Tuning run(DeviceContext context) {
    Tuner tuner =
        new Tuner(context.verified(pack, role), datasetMib, limit, context.target.shape() != null);
    Tuning tuning = tuner.run();
    tuner
        .replacement()
        .ifPresent(winner -> context.noteVerdict(winner.kernel, Optional.of(winner)));
    return tuning;
  }
}
