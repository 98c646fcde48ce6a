package gpubench.child.kernel;

import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Recipe;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** Sizes launches to fill the device, and otherwise to stay within a display's watchdog limit. */
public final class LaunchSize {
  public static final int SMALLEST = Recipe.MIN_BATCH;
  public static final int LARGEST = Recipe.MAX_BATCH;

  // A short launch says little about a long one, so growth goes in steps.
  private static final int MAX_GROWTH = 8;
  // A launch may have stalled if it took this many times as long as the one before it predicted.
  private static final double STALL_FACTOR = 1.2;

  /** Launches {@code count} items from {@code first} on, waits, and gives the time. */
  public interface Slice {
    long runNanos(long first, int count);
  }

  private LaunchSize() {}

  /**
   * Covers {@code total} items with launches of up to about {@code largest}. Each but the last is a
   * whole number of times {@code multiple}. They grow past the usual length for as long as that
   * raises the rate.
   */
  public static void inSlices(long total, int largest, int multiple, Slice slice) {
    long targetNanos = LaunchLength.targetNanos();
    int size = Math.min(SMALLEST, largest);
    int full = 0;
    double bestRate = 0;
    for (long done = 0; done < total; ) {
      int count = (int) Math.min(Math.max(1L, size / multiple) * multiple, total - done);
      long nanos = slice.runNanos(done, count);
      done += count;
      double rate = (double) count / Math.max(1, nanos);
      boolean rising = size > full && rate > Wave.GAIN * bestRate;
      if (rising) {
        full = size;
        bestRate = rate;
      }
      long least = rising ? 2L * Math.max(size, multiple) : full;
      size = (int) Math.min(largest, Math.max(least, next(size, nanos, targetNanos, SMALLEST)));
    }
  }

  /**
   * Returns the most waves that take up to that long, or else one. It launches ever larger sizes,
   * until one is long enough to predict the answer, which is then never launched. {@code allowed}
   * brings a size within the caller's bounds.
   */
  public static int settle(
      long targetNanos, Wave wave, IntUnaryOperator allowed, IntToLongFunction launchNanos) {
    int size = allowed.applyAsInt(wave.size());
    long expectedNanos = 0;
    while (true) {
      long nanos = launchNanos.applyAsLong(size);
      if (MAX_GROWTH * nanos > targetNanos && nanos > STALL_FACTOR * expectedNanos) {
        // One stall of the host must not shrink every batch of the step.
        nanos = Math.min(nanos, launchNanos.applyAsLong(size));
      }
      int next = allowed.applyAsInt(next(size, nanos, targetNanos, wave.size()));
      if (next <= size || MAX_GROWTH * nanos > targetNanos) {
        return next;
      }
      expectedNanos = nanos * next / size;
      size = next;
    }
  }

  /** Returns the size to try after a launch took this long: a power of two times the unit. */
  private static int next(int size, long nanos, long targetNanos, int unit) {
    double affordable = size * Math.min(MAX_GROWTH, (double) targetNanos / Math.max(1, nanos));
    long units = Long.highestOneBit(Math.max(1, (long) (affordable / unit)));
    return (int) Math.min(Recipe.HIGHEST_MAX_BATCH, units * unit);
  }
}
