package gpubench.timing;

import gpubench.device.Device;
import gpubench.kernel.SplitBuffer;
import gpubench.probe.Chaser;
import gpubench.recipe.Algorithm;
import gpubench.result.Ceiling;
import gpubench.stats.Quantiles;
import gpubench.stats.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The probe's launches between those of a kernel, so that both see the same clocks and neighbours.
 */
final class TimedProbe extends Timed {
  private static final int LEAST_LAUNCHES = 2;
  private static final double NOISE = 1.02;
  private static final double NOISE_OF_ONE_BATCH = 1.5;

  private final Chaser chaser;
  private final double share;
  private final Timed hash;
  private final List<Double> overTheHash = new ArrayList<>();
  private double bestReadsPerS;

  TimedProbe(Chaser chaser, double share, Timed hash) {
    this.chaser = chaser;
    this.share = share;
    this.hash = hash;
    bestReadsPerS = chaser.found().bestReadsPerS();
  }

  /** Its launches are spread evenly over the kernel's, and a short step still gets two. */
  boolean isDue(double planned) {
    double each = Math.max(share, Math.min(1, LEAST_LAUNCHES / Math.max(1, planned)));
    return launched + 0.5 <= each * hash.launched;
  }

  @Override
  Supplier<Elapsed> launch() {
    Device.Launch launch = chaser.launch();
    return () -> new Elapsed(launch.awaitNanos(), 0, 0);
  }

  @Override
  int l2FetchBytes() {
    return chaser.l2FetchBytes();
  }

  @Override
  void count(Elapsed elapsed, long wallNanos) {
    super.count(elapsed, wallNanos);
    bestReadsPerS = Math.max(bestReadsPerS, 1e9 * chaser.reads() / Math.max(1, elapsed.nanos()));
    overTheHash.add((double) elapsed.nanos() / Math.max(1, hash.latestNanos));
  }

  Ceiling ceiling(double mhashPerS, @Nullable Statistics spread) {
    Algorithm.Reads reads = chaser.readsOfAHash();
    // A stall of the host falls on one launch of a pair, so the median pair says how the two
    // compare.
    double nanos = Quantiles.median(overTheHash) * hash.eventNanos / hash.counted;
    double readsPerS = 1e9 * chaser.reads() / Math.max(1, nanos);
    double readsPerMhash = 1e6 * reads.perHash();
    double slowMhashPerS =
        spread == null
            ? mhashPerS / NOISE_OF_ONE_BATCH
            : Math.min(spread.p5MhashPerS(), spread.ci95LowMhashPerS());
    double fraction = mhashPerS * readsPerMhash / readsPerS;
    Double streaming = chaser.found().streamingGbPerS();
    return new Ceiling(
        chaser.found().mib(),
        reads.bytes(),
        readsPerS,
        fraction,
        counted < 2 ? null : Statistics.relativeNoise(overTheHash),
        slowMhashPerS * readsPerMhash > NOISE * bestReadsPerS
            || Ceiling.isFarBeyond(mhashPerS * readsPerMhash / bestReadsPerS),
        chaser.found().way(),
        chaser.found().waysTried(),
        streaming,
        streaming == null || reads.bytes() < SplitBuffer.ITEM_BYTES
            ? null
            : mhashPerS * readsPerMhash * reads.bytes() / 1e9 / streaming);
  }
}
