package gpubench.child.gate;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Another program of a hash, which is loaded and gated beside a kernel that has already passed. If
 * the two have the same dataset, the program runs on the tables that are there, so its gate can
 * skip their proof as long as it leaves them untouched. Otherwise it gets its own tables and the
 * whole gate. The caller closes {@link #loaded}.
 */
public final class SiblingProgram {
  public final LoadedPack loaded;
  private final @Nullable HashKernel sibling;
  private BooleanSupplier untouched = () -> true;

  /** The program shares the tables of the first {@code gated} kernel that has its dataset. */
  public SiblingProgram(DeviceContext context, Pack program, List<HashKernel> gated) {
    var sharing = gated.stream().filter(kernel -> kernel.pack().sharesDatasetWith(program));
    sibling = sharing.findFirst().orElse(null);
    loaded =
        sibling == null
            ? new LoadedPack(context.device(), program, context.target.shape())
            : new LoadedPack(sibling.loaded, program);
  }

  public boolean sharesTables() {
    return sibling != null;
  }

  /** Takes the checksum of any shared tables, and compiles the honest kernel. */
  public HashKernel build(Variant variant) {
    if (sharesTables()) {
      untouched = loaded.buffers.snapshotChecksum();
    }
    return loaded.build(Role.HONEST, variant);
  }

  /** Whether the shared tables still have the checksum that they had before the build. */
  public boolean tablesUntouched() {
    return untouched.getAsBoolean();
  }

  /** Gates the kernel at the pack's own size and at the size that the user asked for. */
  public Gate.Decision gate(int askedMib) {
    return gate(askedMib, untouched);
  }

  /** A caller that watches the tables itself passes what it knows of them. */
  public Gate.Decision gate(int askedMib, BooleanSupplier tablesUntouched) {
    return sibling == null
        ? Gate.check(loaded, Role.HONEST, askedMib)
        : Gate.checkProgram(loaded.kernel(Role.HONEST), sibling, tablesUntouched, askedMib);
  }
}
