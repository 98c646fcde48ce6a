package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.gate.KernelCheck;
import gpubench.child.gate.SiblingProgram;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tasks that check whether a pack's kernels are right. */
public final class GateTasks {
  private GateTasks() {}

  /**
   * Checks the kernel in use at the pack's own size and at {@code datasetMib}. Only a kernel that
   * has passed can be timed.
   */
  public record GateKernel(PackHandle pack, Role role, @Nullable Integer datasetMib)
      implements Task<GateResult>, Task.PackSetup {
    public GateKernel(PackHandle pack, Role role) {
      this(pack, role, null);
    }

    @Override
    public GateResult run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      Gate.Decision verdict =
          Gate.check(loaded, role, datasetMib != null ? datasetMib : loaded.pack().datasetMib());
      context.noteVerdict(loaded.kernel(role), verdict.kernel());
      return verdict.result();
    }
  }

  /**
   * Builds the honest kernel and the tables that it reads, and gates it like {@link GateKernel}.
   */
  public record BuildAndGate(PackHandle pack, Variant variant, @Nullable Integer datasetMib)
      implements Task<GateResult>, Task.PackSetup {
    public BuildAndGate(PackHandle pack, Variant variant) {
      this(pack, variant, null);
    }

    @Override
    public GateResult run(DeviceContext context) {
      context.loaded(pack).startReference();
      new Build(pack, Role.FILL, Variant.DEFAULT).run(context);
      new Build(pack, Role.HONEST, variant).run(context);
      return new GateKernel(pack, Role.HONEST, datasetMib).run(context);
    }
  }

  /** Compiles and gates another program in the first pack's variant, and keeps nothing of it. */
  public record GateProgram(PackHandle first, Pack program, int datasetMib)
      implements Task<GateResult> {
    @Override
    public GateResult run(DeviceContext context) {
      HashKernel gated = context.loaded(first).kernel(Role.HONEST);
      SiblingProgram sibling = new SiblingProgram(context, program, List.of(gated));
      if (!sibling.sharesTables()) {
        // Two datasets may not fit.
        new FreeTables(first).perform(context);
      }
      sibling.build(gated.shape.variant());
      GateResult result = sibling.gate(datasetMib).result();
      // This is not in a finally block: after a fault of the device, closing would hide the cause.
      sibling.loaded.close();
      return result;
    }
  }

  /** Compiles a pack's kernels for one lane without opening a device, and says what was checked. */
  public record CheckKernels(Pack pack, Lane.Name lane) implements Task<String> {
    @Override
    public String run(DeviceContext context) {
      KernelCheck check =
          new KernelCheck(
              pack, context.target.cudaArchitecture(), context.progress, context.supervisor);
      return lane == Lane.Name.CUDA ? check.onCuda(context.cuda) : check.onOpenCl(context.openCl);
    }
  }
}
