package gpubench.child.task;

import gpubench.child.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.system.error.BadInputException;

/**
 * Compiles and loads one of a pack's programs unless it is in use already, and gives the
 * milliseconds that took. The fill program has no variants, and a custom pack may do without it.
 */
public record Build(Pack pack, Role role, Variant variant) implements Task<Double> {

  @Override
  public Double run(DeviceContext context) {
    LoadedPack loaded = context.loadedBesideOthers(pack);
    if (pack.roles(context.device().device().info().lane()).contains(role)) {
      return (role.equals(Role.FILL) ? loaded.fill() : loaded.build(role, variant).program)
          .buildMs();
    }
    if (role.equals(Role.FILL)) {
      return 0.0;
    }
    throw new BadInputException(
        "pack %s has no %s kernel%s",
        pack.name(),
        role,
        pack.usesPerHashMemory()
            ? ", because each hash fills its own memory and there is no dataset to recompute. Use"
                + " the honest kernel."
            : ". Add one to its pack.json.");
  }
}
