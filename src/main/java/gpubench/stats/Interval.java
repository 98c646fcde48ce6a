package gpubench.stats;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A 95% confidence interval for the mean of an autocorrelated time series. */
final class Interval {
  private static final int BLOCKS = 16;
  // The correlation is itself an estimate, so it is taken this many standard errors higher.
  private static final double CAUTION = 0.8;
  // Student's t at 97.5%, for 1 to 15 degrees of freedom.
  private static final double[] T = {
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160,
    2.145, 2.131
  };

  private Interval() {}

  /**
   * Returns the wider of two estimates. The one from the values themselves allows for correlation
   * between neighbours, and the one from the means of blocks for slow changes under the noise.
   */
  static double halfWidth(double[] values) {
    if (values.length < 2 * BLOCKS) {
      return asAutoregression(values, CAUTION);
    }
    double[] blocks = new double[BLOCKS];
    Arrays.setAll(
        blocks,
        block ->
            mean(
                Arrays.copyOfRange(
                    values, block * values.length / BLOCKS, (block + 1) * values.length / BLOCKS)));
    return Math.max(asAutoregression(values, CAUTION), asAutoregression(blocks, 0));
  }

  static double mean(double[] values) {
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
