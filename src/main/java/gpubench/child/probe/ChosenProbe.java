package gpubench.child.probe;

import gpubench.device.Device;
import gpubench.pack.algorithm.Algorithm;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The probe's fastest way to read at one size, ready to be timed beside a hash.
 *
 * @param readsOfAHash the traffic of one hash, in the variant of the kernel that is being timed
 * @param reads the number of reads in one launch of the probe
 * @param launcher queues a launch of new chains
 */
public record ChosenProbe(
    SearchResult found,
    Algorithm.Reads readsOfAHash,
    long reads,
    int l2FetchBytes,
    Supplier<Device.Launch> launcher) {
  /** What the search found. {@code bestReadsPerS} is the rate of its fastest launch. */
  public record SearchResult(
      int mib, String way, int waysTried, double bestReadsPerS, @Nullable Double streamingGbPerS) {}
}
