package gpubench.stats;

import gpubench.text.Text;
import java.util.List;

/** The ratio of two rates, and the ends of its 95% confidence interval. */
public record Ratio(double ratio, double low, double high) {
  public static final Ratio ONE = new Ratio(1, 1, 1);

  /**
   * Returns the median of the ratios of at least {@link Quantiles#LEAST_FOR_AN_INTERVAL} pairs of
   * timings. The few pairs that a burst of other work splits move neither it nor its interval.
   */
  public static Ratio ofPairs(List<Double> ratios) {
    List<Double> sorted = ratios.stream().sorted().toList();
    int outside = Quantiles.outsideTheMediansInterval(sorted.size());
    return new Ratio(Quantiles.median(sorted), sorted.get(outside), sorted.reversed().get(outside));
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
