package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.results.step.CostsResult;
import gpubench.stats.Quantiles;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.UnavailableException;
import java.util.ArrayList;
import java.util.List;

/** Tasks that measure what a hash costs apart from its rate. */
public final class CostTasks {
  private CostTasks() {}

  /** Returns the costs that need no reference. */
  public record DescribeCosts(PackHandle pack, int datasetMib) implements Task<CostsResult.Costs> {
    @Override
    public CostsResult.Costs run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      return new CostsResult.Costs(
          loaded.reads(datasetMib).map(Algorithm.Reads::bytesPerHash).orElse(null),
          loaded.setup.latestBuild().orElse(null),
          null);
    }
  }

  /** Adds the time of one hash by the CPU reference to the costs so far. */
  public record TimeReference(PackHandle pack, int datasetMib, CostsResult.Costs soFar)
      implements Task<CostsResult.Costs> {
    private static final int MOST_SAMPLES = 25;
    private static final long PATIENCE_NANOS = 400_000_000;

    @Override
    public CostsResult.Costs run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      context.progress.working(Progress.Activity.of("timing the CPU reference"));
      CostsResult.Verification verification =
          loaded
              .withReference(reference -> time(reference, loaded.pack, context.clock))
              .orElseThrow(() -> new UnavailableException(loaded.whyNoReference().orElseThrow()));
      return new CostsResult.Costs(soFar.bytesPerHash(), soFar.datasetBuild(), verification);
    }

    /** The raw run's checks have just warmed the reference up at this size. */
    private CostsResult.Verification time(Reference reference, Pack pack, HostClock clock) {
      List<Double> samples = new ArrayList<>();
      long end = clock.nanos() + PATIENCE_NANOS;
      do {
        long start = clock.nanos();
        reference.hashes(
            pack.vectors().header(),
            (1L << 20) + (long) samples.size() * Reference.WARP,
            1,
            datasetMib);
        samples.add(clock.millisSince(start));
      } while (samples.size() < MOST_SAMPLES && clock.nanos() - end < 0);
      int together = reference.hashedTogether();
      return new CostsResult.Verification(
          pack.algorithm().orElseThrow().referenceName()
              + (together > 1 ? "; one hash needs its warp of " + together : ""),
          Quantiles.median(samples),
          samples);
    }
  }
}
