package gpubench.child.task;

import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;

/** Builds the honest kernel and what it reads, and gates it as {@link GateKernel} does. */
public record BuildAndGate(Pack pack, Variant variant, int datasetMib) implements Task<GateResult> {
  public BuildAndGate(Pack pack, Variant variant) {
    this(pack, variant, pack.datasetMib());
  }

  @Override
  public GateResult run(DeviceContext context) {
    context.loaded(pack).startReference();
    new Build(pack, Role.FILL, Variant.DEFAULT).run(context);
    new Build(pack, Role.HONEST, variant).run(context);
    return new GateKernel(pack, Role.HONEST, datasetMib).run(context);
  }
}
