package gpubench.child.probe;

import gpubench.device.Device;
import gpubench.pack.recipe.Algorithm;
import org.jspecify.annotations.Nullable;

/** The probe's best way at one size, ready to be timed. */
public interface ChosenProbe {
  /** What the search found. {@code bestReadsPerS} is the fastest of all its launches. */
  record Found(
      int mib, String way, int waysTried, double bestReadsPerS, @Nullable Double streamingGbPerS) {}

  Found found();

  /** Returns the traffic of one hash, in the variant of the kernel that is being timed. */
  Algorithm.Reads readsOfAHash();

  /** Returns the reads of one launch. */
  long reads();

  int l2FetchBytes();

  /** Queues a launch of new chains. */
  Device.Launch launch();
}
