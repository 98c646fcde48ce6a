package gpubench.timing;

import gpubench.device.Device;
import gpubench.kernel.SplitBuffer;
import gpubench.probe.ChosenProbe;
import gpubench.recipe.Algorithm;
import gpubench.result.Ceiling;
import gpubench.result.Rate;
import gpubench.stats.Quantiles;
import gpubench.stats.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The probe's launches between those of a kernel, so that both see the same clocks and neighbours.
 */
final class TimedProbe extends LaunchSeries {
  private static final int LEAST_LAUNCHES = 2;
  private static final double NOISE = 1.02;

  private final ChosenProbe chosen;
  private final double share;
  private final LaunchSeries hash;
  private final List<Double> probeTimeOverHashTime = new ArrayList<>();
  private double bestReadsPerS;

  TimedProbe(ChosenProbe chosen, double share, LaunchSeries hash) {
    this.chosen = chosen;
    this.share = share;
    this.hash = hash;
    bestReadsPerS = chosen.found().bestReadsPerS();
  }

  /** Its launches are spread evenly from the kernel's first on, and a short step still gets two. */
  boolean isDue(double planned) {
    double each = Math.max(share, Math.min(1, LEAST_LAUNCHES / Math.max(1, planned)));
    return hash.launched > 0 && launched <= each * (hash.launched - 1);
  }

  @Override
  Supplier<Elapsed> launch() {
    Device.Launch launch = chosen.launch();
    return () -> new Elapsed(launch.awaitNanos(), 0, 0);
  }

  @Override
  int l2FetchBytes() {
    return chosen.l2FetchBytes();
  }

  @Override
  void count(Elapsed elapsed, long wallNanos) {
    super.count(elapsed, wallNanos);
    bestReadsPerS = Math.max(bestReadsPerS, 1e9 * chosen.reads() / Math.max(1, elapsed.nanos()));
    probeTimeOverHashTime.add((double) elapsed.nanos() / Math.max(1, hash.latestNanos));
  }

  Ceiling ceiling(double mhashPerS, @Nullable Statistics spread) {
    Algorithm.Reads reads = chosen.readsOfAHash();
    // A stall of the host falls on one launch of a pair, so the median pair says how the two
    // compare.
    double nanos = Quantiles.median(probeTimeOverHashTime) * hash.eventNanos / hash.counted;
    double readsPerS = 1e9 * chosen.reads() / Math.max(1, nanos);
    double readsPerMhash = 1e6 * reads.perHash();
    double slowMhashPerS =
        spread == null
            ? mhashPerS / Rate.SWING_OF_ONE_BATCH
            : Math.min(spread.p5MhashPerS(), spread.ci95LowMhashPerS());
    double fraction = mhashPerS * readsPerMhash / readsPerS;
    Double streaming = chosen.found().streamingGbPerS();
    return new Ceiling(
        chosen.found().mib(),
        reads.bytes(),
        readsPerS,
        fraction,
        counted < 2 ? null : Statistics.relativeNoise(probeTimeOverHashTime),
        slowMhashPerS * readsPerMhash > NOISE * bestReadsPerS
            || Ceiling.isFarBeyond(mhashPerS * readsPerMhash / bestReadsPerS),
        chosen.found().way(),
        chosen.found().waysTried(),
        streaming,
        streaming == null || reads.bytes() < SplitBuffer.ITEM_BYTES
            ? null
            : mhashPerS * readsPerMhash * reads.bytes() / 1e9 / streaming);
  }
}
