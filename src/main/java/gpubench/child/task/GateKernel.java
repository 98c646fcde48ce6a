package gpubench.child.task;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;

/**
 * Checks the kernel in use at the pack's own size and at {@code datasetMib}. Only a kernel that has
 * passed can be timed.
 */
public record GateKernel(Pack pack, Role role, int datasetMib) implements Task<GateResult> {
  public GateKernel(Pack pack, Role role) {
    this(pack, role, pack.datasetMib());
  }

  @Override
  public GateResult run(DeviceContext context) {
    LoadedPack loaded = context.loaded(pack);
    Gate.Verdict verdict = Gate.check(loaded, role, datasetMib);
    context.noteVerdict(loaded.kernel(role), verdict.kernel());
    return verdict.result();
  }
}
