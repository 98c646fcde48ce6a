package gpubench.stats;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How a rate varied during its step, and its 95% confidence interval.
 *
 * @param drift the rate of the last tenth over that of the first tenth, less 1
 * @param ci95Relative the interval's half-width as a share of the rate
 */
public record Statistics(
    double medianMhashPerS,
    double p5MhashPerS,
    double p95MhashPerS,
    double drift,
    boolean drifted,
    double ci95LowMhashPerS,
    double ci95HighMhashPerS,
    double ci95Relative,
    int points) {
  /** The half-width, on a logarithmic scale, of an interval whose top is twice its bottom. */
  public static final double WIDEST_USEFUL_INTERVAL = Math.log(2) / 2;

  private static final double NOTABLE_DRIFT = 0.02;
  private static final int ENOUGH_POINTS = 20;

  /** Computes the statistics from the durations of equal amounts of work. */
  static Statistics of(double[] seconds, double mhashPerPoint, double rate) {
    int n = seconds.length;
    List<Double> rates = DoubleStream.of(seconds).mapToObj(each -> mhashPerPoint / each).toList();
    int tenth = Math.max(1, n / 10);
    double drift =
        Interval.mean(Arrays.copyOf(seconds, tenth))
                / Interval.mean(Arrays.copyOfRange(seconds, n - tenth, n))
            - 1;
    double mean = Interval.mean(seconds);
    // Differences between neighbours show the noise without the drift.
    double noise =
        Math.sqrt(
                IntStream.range(1, n)
                        .mapToDouble(i -> Math.pow(seconds[i] - seconds[i - 1], 2))
                        .average()
                        .orElseThrow()
                    / tenth)
            / mean;
    double relative = Interval.halfWidth(seconds) / mean;
    return new Statistics(
        Quantiles.median(rates),
        Quantiles.of(rates, 0.05),
        Quantiles.of(rates, 0.95),
        drift,
        n >= ENOUGH_POINTS && Math.abs(drift) > Math.max(NOTABLE_DRIFT, 3 * noise),
        rate * Math.exp(-relative),
        rate * Math.exp(relative),
        relative,
        n);
  }

  /** The half-width of a 95% interval for the mean of two or more samples, as a share of it. */
  public static double relativeNoise(List<Double> samples) {
    double[] values = samples.stream().mapToDouble(Double::doubleValue).toArray();
    return Interval.halfWidth(values) / Interval.mean(values);
  }

  /** Whether the rate is steady, and known to within this share of itself. */
  public boolean reaches(double precision) {
    return points >= 2 * ENOUGH_POINTS
        && ci95Relative <= precision
        && Math.abs(drift) <= 2 * precision;
  }
}
