package gpubench.child.task;

import gpubench.child.kernel.LaunchSize;

/** How much of a timed step the CPU reference recomputes: that many hashes, or for that long. */
public record SampleSize(int hashes, double seconds) {
  /** The smallest sample, which is recomputed however long that takes. */
  public static final SampleSize LEAST = new SampleSize(LaunchSize.SMALLEST, 0);

  /**
   * Returns the size for the rate that a run is ranked by. Checking takes at most three times as
   * long as the timing did.
   */
  public static SampleSize ofTheMainRate(boolean quick, double timedSeconds) {
    return new SampleSize(quick ? 1 << 14 : 1 << 16, Math.min(quick ? 1.5 : 10, 3 * timedSeconds));
  }

  public static SampleSize ofOtherRates(boolean quick) {
    return quick ? new SampleSize(1 << 11, 0.5) : new SampleSize(1 << 13, 1);
  }
}
