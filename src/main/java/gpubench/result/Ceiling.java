package gpubench.result;

import gpubench.text.Text;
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
    boolean beaten,
    String probe,
    int probesTried,
    @Nullable Double streamingGbPerS,
    @Nullable Double streamingFraction) {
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
