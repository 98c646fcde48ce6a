package gpubench.child.task;

import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How long to time: that many seconds, or until the rate is known to within {@code precision}. A
 * run that would have too few batches for an interval goes on a little longer.
 */
public record RunLength(double seconds, @Nullable Double precision) {
  private static final int LEAST_BATCHES = 3;
  private static final int WANTED_BATCHES = 16;
  private static final double SHORTEST_EXTENDED_SECONDS = 1.5;

  /** Returns how many launches to make in all, as far as that can be told from those so far. */
  public double launches(DoubleUnaryOperator launchesWithinSeconds) {
    double extendedSeconds = Math.max(2 * seconds, SHORTEST_EXTENDED_SECONDS);
    return Math.max(
        launchesWithinSeconds.applyAsDouble(seconds),
        Math.clamp(
            launchesWithinSeconds.applyAsDouble(extendedSeconds), LEAST_BATCHES, WANTED_BATCHES));
  }
}
