package gpubench.child.task;

import static java.util.Objects.requireNonNull;

import gpubench.child.DeviceContext;
import gpubench.child.probe.Probe;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.MemoryKind;
import gpubench.system.error.UnavailableException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The device's probes, which keep what their searches have found from one step to the next. */
public final class Probes implements DeviceContext.Kept {
  /** The trials in each round of a thorough search on a CPU. */
  public static final int MOST_TRIALS = 120;

  private final Map<Integer, Probe> byReadBytes = new HashMap<>();

  /** Searches afresh for the best way at one size, and measures the streaming bandwidth. */
  public record Search(PackHandle pack, int datasetMib, int trials)
      implements Task.Action, Task.PackSetup {
    @Override
    public void perform(DeviceContext context) {
      probeFor(pack, context).search(context.loaded(pack), datasetMib, trials);
    }
  }

  /** Says why the pack's hash has no ceiling, if so. */
  public static Optional<String> whyNone(Pack pack, Lane.Name lane) {
    if (pack.spec().reads() == null) {
      return Optional.of("the pack does not say what a hash reads");
    }
    if (pack.recipe(lane).memory() == MemoryKind.UNSIZED) {
      return Optional.of("the pack needs a dataset for the probe to read");
    }
    return Optional.empty();
  }

  static Probe probeFor(PackHandle handle, DeviceContext context) {
    Pack pack = context.loaded(handle).pack();
    Optional<String> whyNone = whyNone(pack, context.deviceInfo().lane());
    if (whyNone.isPresent()) {
      throw new UnavailableException(whyNone.get());
    }
    Algorithm.Reads reads = requireNonNull(pack.spec().reads());
    return of(context)
        .byReadBytes
        .computeIfAbsent(reads.bytes(), bytes -> new Probe(context.device(), bytes));
  }

  /**
   * Frees the probes' own tables and the memory of the pack's rounds, once no step is using them.
   */
  public static void freeTables(DeviceContext context, PackHandle pack) {
    context.loaded(pack).buffers().freeRounds();
    of(context).byReadBytes.values().forEach(Probe::freeOwnTable);
  }

  @Override
  public void close() {
    byReadBytes.values().forEach(Probe::close);
  }

  private static Probes of(DeviceContext context) {
    return context.kept(Probes.class, Probes::new);
  }
}
