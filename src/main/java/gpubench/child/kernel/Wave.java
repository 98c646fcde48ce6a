package gpubench.child.kernel;

import gpubench.device.DeviceInfo;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * The number of nonces or chains that a device runs at once. On a GPU a smaller launch takes just
 * as long, and a slightly larger one twice as long. {@code stillRising} means that the rate rose up
 * to the largest launch allowed, so the real wave may be larger.
 */
public record Wave(int size, boolean stillRising) {
  /** A doubling that raises the rate by less than this factor has found the device full. */
  static final double GAIN = 1.15;

  private static final double LEVEL = 0.1;
  private static final int PRECISION = 32;

  /**
   * Launches from a few groups up to a size of {@code most}. A GPU's wave is measured, because
   * OpenCL does not tell how many groups fit, and a shared or sliced card may offer fewer than it
   * claims.
   */
  public static Wave of(DeviceInfo device, int group, int most, IntToLongFunction launchNanos) {
    int round = device.computeUnits() * group;
    return device.kind() == DeviceInfo.Kind.CPU
        ? new Wave(round, false)
        : new WaveSearch(group, round, launchNanos).upTo(most);
  }

  /** The share of its waves that a launch of that size fills. */
  double filledBy(int count) {
    return (double) count / Math.ceilDiv(count, size) / size;
  }

  private static final class WaveSearch {
    private final int group;
    private final int round;
    private final IntToLongFunction launchNanos;
    private int best;
    private double bestRate;

    WaveSearch(int group, int round, IntToLongFunction launchNanos) {
      this.group = group;
      this.round = round;
      this.launchNanos = launchNanos;
    }

    Wave upTo(int most) {
      int halvings =
          Math.max(
              1, Integer.numberOfTrailingZeros(Integer.highestOneBit(most) / LaunchSize.SMALLEST));
      int[] sizes =
          IntStream.rangeClosed(0, halvings)
              .map(i -> Math.max(1, (most >> (halvings - i)) / group) * group)
              .distinct()
              .toArray();
      for (int size : sizes) {
        // The second launch keeps one stall from ending the search.
        if (IntStream.range(0, 2).noneMatch(_ -> improves(size, GAIN))) {
          findEdgeBelow(size);
          return new Wave(best, false);
        }
      }
      return new Wave(best, true);
    }

    /** Doubling cannot tell a half-empty wave from a full one, so this bisects the last step. */
    private void findEdgeBelow(int tooMany) {
      int above = tooMany;
      for (boolean first = true; above - best > Math.max(group, best / PRECISION); first = false) {
        int middle = (best + (above - best) / 2) / group * group;
        double rate = rateOf(middle);
        if (first && Math.abs(rate / bestRate - 1) < LEVEL) {
          // The time grows evenly here, so there is no edge to find.
          return;
        }
        if (!adopt(middle, rate, 1)) {
          above = middle;
        }
      }
      // A whole card's wave has the same number of groups on every compute unit.
      int even = (best / round + 1) * round;
      if (even < above) {
        improves(even, 1);
      }
    }

    private boolean improves(int size, double factor) {
      return adopt(size, rateOf(size), factor);
    }

    private boolean adopt(int size, double rate, double factor) {
      if (rate <= factor * bestRate) {
        return false;
      }
      best = size;
      bestRate = rate;
      return true;
    }

    private double rateOf(int size) {
      return (double) size / Math.max(1, launchNanos.applyAsLong(size));
    }
  }
}
