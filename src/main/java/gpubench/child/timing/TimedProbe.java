package gpubench.child.timing;

import gpubench.child.kernel.SplitBuffer;
import gpubench.child.probe.Probe;
import gpubench.device.Device;
import gpubench.pack.algorithm.Algorithm;
import gpubench.results.Ceiling;
import gpubench.results.Rate;
import gpubench.stats.Quantiles;
import gpubench.stats.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The launches of the memory probe, which are timed between those of a hash kernel so that both see
 * the same clocks and neighbours. Their rate is the kernel's {@link Ceiling}.
 */
final class TimedProbe extends LaunchSeries {
  private static final double NOISE = 1.02;

  private final Probe.Chosen chosen;
  private final double share;
  private final LaunchSeries hash;
  private final List<Double> probeTimeOverHashTime = new ArrayList<>();
  private double bestReadsPerS;

  TimedProbe(Probe.Chosen chosen, double share, LaunchSeries hash) {
    this.chosen = chosen;
    this.share = share;
    this.hash = hash;
    bestReadsPerS = chosen.found().bestReadsPerS();
  }

  /**
   * Whether the probe is next. It gets its share of the kernel's time, spread evenly, and never two
   * launches in a row. A short step gives it more, so that the fraction has an interval.
   */
  boolean isDue(double planned) {
    if (hash.launched == 0 || launched >= hash.launched) {
      return false;
    }
    // Until one of its launches has ended, the probe's length is unknown.
    double forTheShare = counted == 0 ? 0 : share * hash.meanNanos() / meanNanos();
    double forAnInterval = Quantiles.LEAST_FOR_AN_INTERVAL / Math.max(1, planned);
    return launched <= Math.max(forTheShare, forAnInterval) * (hash.launched - 1);
  }

  @Override
  Supplier<Elapsed> launch() {
    Device.Launch launch = chosen.launcher().get();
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
    probeTimeOverHashTime.add(
        (double) Math.max(1, elapsed.nanos()) / Math.max(1, hash.latestNanos));
  }

  Ceiling ceiling(double mhashPerS, @Nullable Statistics spread) {
    Algorithm.Reads reads = chosen.readsOfAHash();
    // A stall of the host spoils single pairs of launches, so the median pair is used.
    double nanos = Quantiles.median(probeTimeOverHashTime) * hash.meanNanos();
    double readsPerS = 1e9 * chosen.reads() / Math.max(1, nanos);
    double readsPerMhash = 1e6 * reads.perHash();
    double slowMhashPerS =
        spread == null
            ? mhashPerS / Rate.ERROR_OF_ONE_BATCH
            : Math.min(spread.p5MhashPerS(), spread.ci95LowMhashPerS());
    double fraction = mhashPerS * readsPerMhash / readsPerS;
    Double streaming = chosen.found().streamingGbPerS();
    double gbPerS = mhashPerS * readsPerMhash * reads.bytes() / 1e9;
    return new Ceiling(
        chosen.found().mib(),
        reads.bytes(),
        readsPerS,
        fraction,
        Quantiles.noiseOfTheMedian(probeTimeOverHashTime).orElse(null),
        slowMhashPerS * readsPerMhash > NOISE * bestReadsPerS
            || Ceiling.isFarBeyond(mhashPerS * readsPerMhash / bestReadsPerS),
        chosen.found().way(),
        chosen.found().waysTried(),
        streaming,
        streaming == null || reads.bytes() < SplitBuffer.ITEM_BYTES ? null : gbPerS / streaming);
  }
}
