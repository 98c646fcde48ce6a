package gpubench.result;

import gpubench.text.Text;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The device's best rate of dependent random reads at one size, and a hash rate as a fraction of
 * it. {@code beaten} means that the hash was faster by more than noise. Only a hash that reads
 * whole cache lines has a {@code streamingFraction}.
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
  private static final double NEAR = 0.8;
  private static final double BEYOND = 1.1;

  /** Whether no kernel that makes its reads could reach that fraction. */
  public static boolean isFarBeyond(double fraction) {
    return fraction > 2;
  }

  /** Says why the rate cannot be believed, if the ceiling shows that. */
  public Optional<String> contradiction() {
    return Optional.of(
            String.format(
                "it is %s times the ceiling, so the kernel cannot be making the random reads that"
                    + " its pack states",
                Text.fixed(fraction, 1)))
        .filter(_ -> beaten && isFarBeyond(fraction));
  }

  /** Says in a sentence what limits the rate, if the noise lets that be told. */
  public String verdict() {
    double swing = Math.exp(Objects.requireNonNullElse(fractionCi95Relative, 0.0));
    String limit;
    if (fraction / swing > BEYOND) {
      limit = "so the probe did not find the memory's limit.";
    } else if (fraction / swing >= NEAR) {
      limit = "so the limit is the memory.";
    } else if (fraction * swing < NEAR) {
      limit = "so the limit is more the arithmetic or the kernel than the memory.";
    } else {
      limit =
          "give or take "
              + Text.fixed(100 * fraction * (swing - 1), 0)
              + ", which does not tell what the limit is.";
    }
    return "That is " + Text.fixed(100 * fraction, 0) + "% of the ceiling, " + limit;
  }

  public String inWords(Rate rate) {
    String share = streamingFraction == null ? "" : Text.fixed(streamingFraction, 2) + " of ";
    return String.format(
            "%s of the ceiling of %s million random reads/s",
            Text.fixed(fraction, 2), Text.figure(readsPerS / 1e6, 0))
        + (readBytes == Integer.BYTES ? "" : " of " + readBytes + " bytes")
        + (datasetMib == rate.datasetMib() ? "" : ", probed at " + datasetMib + " MiB")
        + (streamingGbPerS == null
            ? ""
            : "; " + share + "streaming " + Text.figure(streamingGbPerS, 0) + " GB/s");
  }
}
