package gpubench.task;

import gpubench.Failure;
import gpubench.pack.Pack;
import gpubench.probe.Probe;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Memory;
import java.util.HashMap;
import java.util.Map;

/** The device's probes, which keep what their searches have found from one step to the next. */
public final class Probes implements DeviceContext.Kept {
  /** The trials in each round of a thorough search on a CPU. */
  public static final int MOST_TRIALS = 120;

  private final Map<Integer, Probe> byReadBytes = new HashMap<>();

  /** Searches afresh for the best way at one size, and measures the streaming bandwidth. */
  public record Search(Pack pack, int datasetMib, int trials) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      probeFor(pack, context).search(context.loaded(pack), datasetMib, trials);
    }
  }

  static Probe probeFor(Pack pack, DeviceContext context) {
    Algorithm.Reads reads = pack.design().reads();
    if (reads == null) {
      throw Failure.UNAVAILABLE.error("the pack does not say what a hash reads");
    }
    if (context.loaded(pack).recipe().memory() != Memory.SHARED_DATASET && !pack.takesRounds()) {
      throw Failure.UNAVAILABLE.error("the pack needs a dataset for the probe to read");
    }
    return of(context)
        .byReadBytes
        .computeIfAbsent(reads.bytes(), bytes -> new Probe(context.device(), bytes));
  }

  /**
   * Frees the probes' own tables and the memory of the pack's rounds, once no step is using them.
   */
  public static void freeTables(DeviceContext context, Pack pack) {
    context.loaded(pack).setup().buffers().freeRounds();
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
