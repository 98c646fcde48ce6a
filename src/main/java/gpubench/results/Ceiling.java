package gpubench.results;

import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The memory's limit for a hash. The <i>probe</i>, a kernel that does nothing but dependent random
 * reads, measures the device's best rate of such reads at one dataset size.
 *
 * @param fraction the hash's own rate of reads as a fraction of {@code readsPerS}
 * @param beaten whether the hash was faster than the probe by more than noise
 * @param streamingFraction the hash's traffic as a fraction of the sequential bandwidth. Only a
 *     hash that reads whole cache lines has it.
 */
public record Ceiling(
    int datasetMib,
    int readBytes,
    double readsPerS,
    double fraction,
    @Nullable Double fractionCi95Relative,
    boolean beaten,
    String probe,
    int probesTried,
    @Nullable Double streamingGbPerS,
    @Nullable Double streamingFraction) {
  /** From this fraction upwards, the memory counts as the limit. */
  private static final double NEAR = 0.8;

  private static final double BEYOND = 1.1;

  /** Whether the fraction is impossible for a kernel that really makes its stated reads. */
  public static boolean isFarBeyond(double fraction) {
    return fraction > 2;
  }

  /** Whether the kernel is so far below the ceiling that the memory is plainly not its limit. */
  public boolean isFarAboveTheKernel() {
    return fraction < 0.5;
  }

  /** Says why the rate cannot be believed, if the ceiling shows that. */
  public Optional<String> contradiction() {
    return contradiction(fraction, beaten);
  }

  public static Optional<String> contradiction(double fraction, boolean beaten) {
    if (!beaten || !isFarBeyond(fraction)) {
      return Optional.empty();
    }
    String impossible = "the kernel cannot be making the random reads that its pack states";
    return Optional.of("it is " + Text.fixed(fraction, 1) + " times the ceiling, so " + impossible);
  }

  /** Whether the hash was so much faster than the probe that the probe missed the limit. */
  public boolean missedTheLimit() {
    return fraction / Math.exp(noise()) > BEYOND;
  }

  double bytesPerSecond() {
    return readsPerS * readBytes;
  }

  /** Returns the traffic of one hash that the fraction implies at that rate. */
  public double bytesPerHash(double hashesPerSecond) {
    return fraction * bytesPerSecond() / hashesPerSecond;
  }

  private double noise() {
    return Objects.requireNonNullElse(fractionCi95Relative, Math.log(Rate.ERROR_OF_ONE_BATCH));
  }

  /** Says in a sentence what limits the rate, or that the noise is too large to tell. */
  public String verdict() {
    String share = "That is " + percent(fraction) + " of the ceiling";
    double noise = noise();
    double low = fraction / Math.exp(noise);
    double high = fraction * Math.exp(noise);
    if (missedTheLimit()) {
      return share + ", so the probe did not find the memory's limit.";
    }
    if (low >= NEAR) {
      return share + ", so the limit is the memory.";
    }
    if (high < NEAR) {
      return share + ", so the limit is more the arithmetic or the kernel than the memory.";
    }
    if (noise > Statistics.WIDEST_USEFUL_INTERVAL) {
      return share + ", but without a useful interval the run cannot tell what the limit is.";
    }
    return String.format(
        "%s (95%% interval %s to %s), which does not tell whether the memory is the limit.",
        share, percent(low), percent(high));
  }

  private static String percent(double share) {
    return Text.fixed(100 * share, 0) + "%";
  }

  public String inWords(Rate rate) {
    String share = streamingFraction == null ? "" : Text.fixed(streamingFraction, 2) + " of ";
    String reads = Text.figure(readsPerS / 1e6, 0) + " million random reads/s";
    String words = Text.fixed(fraction, 2) + " of the ceiling of " + reads;
    words += readBytes == Integer.BYTES ? "" : " of " + readBytes + " bytes";
    words += datasetMib == rate.datasetMib() ? "" : ", probed at " + datasetMib + " MiB";
    return streamingGbPerS == null
        ? words
        : words + "; " + share + "streaming " + Text.figure(streamingGbPerS, 0) + " GB/s";
  }
}
