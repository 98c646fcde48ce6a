package gpubench.bench;

import gpubench.Setting;
import gpubench.recipe.Recipe;
import java.util.function.IntToLongFunction;

/** Keeps launches short enough for a display's watchdog, and long enough to fill a card. */
final class LaunchSize {
  static final int SMALLEST = Recipe.MIN_BATCH;
  static final int LARGEST = Recipe.MAX_BATCH;

  // Below the limit of 250 ms, since launches vary.
  private static final int LONGEST_MILLIS = 220;
  // A short launch says little about a long one, so growth goes in steps.
  private static final int MAX_GROWTH = 8;

  /** Launches {@code count} lanes from {@code first} on, waits, and gives the time. */
  interface Slice {
    long runNanos(long first, int count);
  }

  private LaunchSize() {}

  /** A user may ask for shorter launches, as for a card that also draws the desktop. */
  static long targetNanos() {
    return 1_000_000L
        * Setting.of("", null, "GPUBENCH_LAUNCH_MS", System.getenv())
            .map(set -> set.integer(1, LONGEST_MILLIS))
            .orElse(LONGEST_MILLIS);
  }

  /**
   * Covers {@code total} lanes with launches of up to about {@code largest}. Each but the last is a
   * multiple of {@code step}.
   */
  static void inSlices(long total, int largest, int step, Slice slice) {
    int size = SMALLEST;
    for (long done = 0; done < total; ) {
      int count = (int) Math.min(Math.max(1L, size / step) * step, total - done);
      size = Math.min(largest, next(size, slice.runNanos(done, count)));
      done += count;
    }
  }

  /** The power of two to try after a launch of this size took this long. */
  static int next(int size, long nanos) {
    return next(size, nanos, targetNanos());
  }

  private static int next(int size, long nanos, long targetNanos) {
    double affordable = (double) size * targetNanos / Math.max(1, nanos);
    return Integer.highestOneBit(
        (int) Math.clamp(affordable, SMALLEST, Math.min(LARGEST, size * MAX_GROWTH)));
  }

  /** Launches until the size settles. The launches also warm the device up. */
  static int settle(long targetNanos, IntToLongFunction launchNanos) {
    int size = SMALLEST;
    while (true) {
      int next = next(size, launchNanos.applyAsLong(size), targetNanos);
      if (next <= size) {
        // One stall of the host must not shrink every batch of the step.
        next = next(size, launchNanos.applyAsLong(size), targetNanos);
        if (next <= size) {
          return next;
        }
      }
      size = next;
    }
  }
}
