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
  private static final int BLOCKS = 16;
  // The correlation is itself an estimate, so it is taken this many standard errors higher.
  private static final double CAUTION = 0.8;
  // Student's t at 97.5%, for 1 to 15 degrees of freedom.
  private static final double[] T = {
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160,
    2.145, 2.131
  };

  /** Computes the statistics from the durations of equal amounts of work. */
  static Statistics of(double[] seconds, double mhashPerPoint, double rate) {
    int n = seconds.length;
    List<Double> rates = DoubleStream.of(seconds).mapToObj(each -> mhashPerPoint / each).toList();
    int tenth = Math.max(1, n / 10);
    double drift =
        mean(Arrays.copyOf(seconds, tenth)) / mean(Arrays.copyOfRange(seconds, n - tenth, n)) - 1;
    double mean = mean(seconds);
    // Differences between neighbours show the noise without the drift.
    DoubleStream squaredSteps =
        IntStream.range(1, n).mapToDouble(i -> Math.pow(seconds[i] - seconds[i - 1], 2));
    double noise = Math.sqrt(squaredSteps.average().orElseThrow() / tenth) / mean;
    double relative = halfWidth(seconds) / mean;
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
    return halfWidth(values) / mean(values);
  }

  /** Whether the rate is steady, and known to within this share of itself. */
  public boolean reaches(double precision) {
    return points >= 2 * ENOUGH_POINTS
        && ci95Relative <= precision
        && Math.abs(drift) <= 2 * precision;
  }

  /**
   * Returns the half-width of a 95% interval for the mean of an autocorrelated time series. It is
   * the wider of two estimates. The one from the values themselves allows for correlation between
   * neighbours, and the one from the means of blocks for slow changes under the noise.
   */
  private static double halfWidth(double[] values) {
    int n = values.length;
    if (n < 2 * BLOCKS) {
      return asAutoregression(values, CAUTION);
    }
    double[] blocks = new double[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
      blocks[i] = mean(Arrays.copyOfRange(values, i * n / BLOCKS, (i + 1) * n / BLOCKS));
    }
    return Math.max(asAutoregression(values, CAUTION), asAutoregression(blocks, 0));
  }

  private static double mean(double[] values) {
    return DoubleStream.of(values).average().orElseThrow();
  }

  // Treats the series as an AR(1) process, whose effective sample size is smaller than its length.
  private static double asAutoregression(double[] values, double caution) {
    int n = values.length;
    double mean = mean(values);
    double squares = DoubleStream.of(values).map(value -> (value - mean) * (value - mean)).sum();
    if (squares == 0) {
      return 0;
    }
    double measured =
        IntStream.range(1, n).mapToDouble(i -> (values[i] - mean) * (values[i - 1] - mean)).sum()
            / squares;
    // A short series understates its own correlation by about this much.
    double correlation =
        Math.clamp(
            measured + (1 + 3 * measured) / n + caution * Math.sqrt((1 - measured * measured) / n),
            0,
            1);
    double independent = Math.max(2, n * (1 - correlation) / (1 + correlation));
    return T[Math.clamp(Math.round(independent) - 2, 0, T.length - 1)]
        * Math.sqrt(squares / n / (independent - 1));
  }
}
