package gpubench.task;

import gpubench.Failure;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.probe.Probe;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Memory;
import gpubench.result.Ceiling;
import gpubench.result.Rate;
import java.util.HashMap;
import java.util.Map;

/** Probes the memory at the size of a rate that was just measured. */
public record MeasureCeiling(Pack pack, Rate rate, int launches, boolean withStreaming)
    implements Task<Ceiling> {
  private record Probes(Map<Integer, Probe> byReadBytes) implements DeviceContext.Kept {
    @Override
    public void close() {
      byReadBytes.values().forEach(Probe::close);
    }
  }

  @Override
  public Ceiling run(DeviceContext context) {
    Algorithm.Reads reads = pack.design().reads();
    LoadedPack loaded = context.loaded(pack);
    if (reads == null) {
      throw Failure.UNAVAILABLE.error("the pack does not say what a hash reads");
    }
    if (loaded.recipe().memory() != Memory.SHARED_DATASET) {
      throw Failure.UNAVAILABLE.error("the probe is for hashes that share a dataset");
    }
    return context
        .kept(Probes.class, () -> new Probes(new HashMap<>()))
        .byReadBytes()
        .computeIfAbsent(reads.bytes(), bytes -> new Probe(context.device(), bytes))
        .ceilingOf(loaded, rate, launches, withStreaming);
  }
}
