package gpubench.stats;

import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The ratio of two rates, and the ends of its confidence interval, which is at least 95%. */
public record Ratio(double ratio, double low, double high) {
  public static final Ratio ONE = new Ratio(1, 1, 1);
  private static final double SEQUENTIAL_ODDS = 100;

  /**
   * Returns the median of the ratios of at least {@link Quantiles#LEAST_FOR_AN_INTERVAL} pairs of
   * timings. The few pairs that a burst of other work splits move neither it nor its interval.
   */
  public static Ratio ofPairs(List<Double> ratios) {
    List<Double> sorted = ratios.stream().sorted().toList();
    int outside = Quantiles.outsideTheMediansInterval(sorted.size());
    return new Ratio(Quantiles.median(sorted), sorted.get(outside), sorted.reversed().get(outside));
  }

  /**
   * Returns the median of the pairs' ratios, with an interval that may be looked at after every
   * pair. The chance that any of those intervals ever misses the true median is at most 1%. With
   * fewer than ten pairs there is no such interval.
   *
   * <p>This is a confidence sequence from the sign test (Robbins, 1970). A value is ruled out once
   * the pairs that lie on each side of it are 100 times as likely under a coin of unknown bias,
   * with Jeffreys' prior, as under a fair coin.
   */
  public static Optional<Ratio> ofPairsSoFar(List<Double> ratios) {
    int count = ratios.size();
    // The logarithm of that likelihood ratio, first for no pair below the value, then for one more.
    double evidence =
        IntStream.range(0, count).mapToDouble(i -> Math.log((2 * i + 1.0) / (i + 1))).sum();
    int outside = -1;
    while (evidence >= Math.log(SEQUENTIAL_ODDS)) {
      outside++;
      evidence += Math.log((outside + 0.5) / (count - outside - 0.5));
    }
    List<Double> sorted = ratios.stream().sorted().toList();
    return outside < 0
        ? Optional.empty()
        : Optional.of(
            new Ratio(
                Quantiles.median(sorted), sorted.get(outside), sorted.reversed().get(outside)));
  }

  /** {@code noise} is the interval's half-width on a logarithmic scale. */
  public static Ratio within(double ratio, double noise) {
    return new Ratio(ratio, ratio / Math.exp(noise), ratio * Math.exp(noise));
  }

  /** Divides by a ratio that was measured independently of this one. */
  public Ratio over(Ratio other) {
    double quotient = ratio / other.ratio;
    double below = Math.hypot(Math.log(ratio / low), Math.log(other.high / other.ratio));
    double above = Math.hypot(Math.log(high / ratio), Math.log(other.ratio / other.low));
    return new Ratio(quotient, quotient / Math.exp(below), quotient * Math.exp(above));
  }

  /** Returns the interval's half-width on a logarithmic scale. */
  public double noise() {
    return Math.log(high / low) / 2;
  }

  /** Returns "0.801". */
  public String inWords() {
    return number(ratio);
  }

  /** Returns "0.790 to 0.812". */
  public String intervalInWords() {
    return number(low) + " to " + number(high);
  }

  private String number(double value) {
    return Text.figure(value, ratio < 2 ? 3 : 0);
  }
}
