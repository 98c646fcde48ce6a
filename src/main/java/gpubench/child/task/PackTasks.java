package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.SetupRunner;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.Provenance.Usage;
import gpubench.system.Host;
import gpubench.system.error.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tasks that put a pack, its kernels and its tables on the device, and take them off again. */
public final class PackTasks {
  private PackTasks() {}

  /** The task behind {@code Bench.load}. */
  public record LoadPack(PackHandle pack, Pack contents, @Nullable PackHandle sibling)
      implements Task.Action, Task.PackSetup {
    @Override
    public void perform(DeviceContext context) {
      context.load(pack, contents, sibling);
    }
  }

  /** Starts to build the CPU reference, which the gate will need, and returns at once. */
  public record StartReference(PackHandle pack) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).startReference();
    }
  }

  /**
   * Compiles and loads one of a pack's programs unless it is in use already, and returns the
   * milliseconds that took. The fill program has no variants, and a custom pack may do without it.
   */
  public record Build(PackHandle pack, Role role, Variant variant)
      implements Task<Double>, Task.PackSetup {
    @Override
    public Double run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      boolean exists = loaded.pack.roles(context.deviceInfo().lane()).contains(role);
      if (role.equals(Role.FILL)) {
        return exists ? loaded.fill().buildMs() : 0.0;
      }
      if (exists) {
        return loaded.build(role, variant).program.buildMs();
      }
      String advice =
          loaded.pack.usesPerHashMemory()
              ? ", because each hash fills its own memory and there is no dataset to recompute. Use"
                  + " the honest kernel."
              : ". Add one to its pack.json.";
      throw new BadInputException("pack %s has no %s kernel%s", loaded.pack.name(), role, advice);
    }
  }

  /** Returns the MiB of about the largest dataset that fits beside the pack's cache table. */
  public record FindRoom(PackHandle pack) implements Task<Integer> {
    // The largest batch's hashes, and as much again for the driver.
    private static final long ROOM_FOR_OUTPUT_BYTES = 256 << 20;

    @Override
    public Integer run(DeviceContext context) {
      SetupRunner setup = context.loaded(pack).setup;
      setup.prepareCache();
      long bytes = Math.min(context.device().device.roomBytes(), setup.capacityBytes());
      return (int) (Math.max(0, bytes - ROOM_FOR_OUTPUT_BYTES) >> 20);
    }
  }

  /** Builds a dataset of at least this size now, so that a lack of memory shows early. */
  public record Reserve(PackHandle pack, int datasetMib) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).reserve(datasetMib);
    }
  }

  /** Sets how many millionths of the dataset the pack's partial kernel is given. */
  public record StorePart(PackHandle pack, int ppm) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).setup.store(ppm);
    }
  }

  /** Makes room for another pack. The kernels stay, and their next use builds the tables again. */
  public record FreeTables(PackHandle pack) implements Task.Action, Task.PackSetup {
    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).setup.close();
    }
  }

  /**
   * Frees a pack's kernels, its CPU reference, and its tables unless another pack shares them.
   * Returns the peak use of memory, and the facts of the binaries of those roles that were built.
   */
  public record ReleasePack(PackHandle pack, List<Role> roles) implements Task<Usage> {
    /** Asks for no binary. */
    public ReleasePack(PackHandle pack) {
      this(pack, List.of());
    }

    @Override
    public Usage run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      // A driver may compile again to give out a binary, which must not count towards the peak.
      Long peakHostMib = Host.peakResidentMib().orElse(null);
      loaded.freeTablesUnlessShared();
      Map<String, Device.Binary> binaries = new TreeMap<>();
      String prefix = loaded.pack.name() + " ";
      loaded
          .programs()
          .forEach(
              (role, program) -> {
                if (roles.contains(role)) {
                  binaries.put(prefix + role, program.binary());
                }
              });
      context.take(pack).close();
      return new Usage(binaries, Math.ceilDiv(context.device().peakBytes(), 1 << 20), peakHostMib);
    }
  }
}
