package gpubench.result;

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
    @Nullable Double streamingFraction) {}
