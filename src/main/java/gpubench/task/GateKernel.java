package gpubench.task;

import gpubench.gate.Gate;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.recipe.Role;
import gpubench.result.GateResult;

/** Checks the kernel in use against the vectors. Only one that has passed can be timed. */
public record GateKernel(Pack pack, Role role) implements Task<GateResult> {

  @Override
  public GateResult run(DeviceContext context) {
    LoadedPack loaded = context.loaded(pack);
    Gate.Verdict verdict = Gate.check(loaded, role);
    context.noteVerdict(loaded.kernel(role), verdict.kernel());
    return verdict.result();
  }
}
