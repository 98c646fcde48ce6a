package gpubench.child.task;

import gpubench.child.kernel.LaunchSize;

/** How much the CPU reference recomputes after a step: that many hashes, or for that long. */
public record SampleSize(int hashes, double seconds) {
  /** What it recomputes however long that takes. */
  public static final SampleSize LEAST = new SampleSize(LaunchSize.SMALLEST, 0);

  /**
   * Returns the size for the rate that a run is ranked by. A trial of a moment is not kept waiting
   * for it.
   */
  public static SampleSize ofTheMainRate(boolean quick, double timedSeconds) {
    return new SampleSize(quick ? 1 << 14 : 1 << 16, Math.min(quick ? 1.5 : 10, 3 * timedSeconds));
  }

  public static SampleSize ofOtherRates(boolean quick) {
    return quick ? new SampleSize(1 << 11, 0.1) : new SampleSize(1 << 13, 1);
  }
}
