package gpubench.stats;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Quantiles, interpolated between neighbouring values. */
public final class Quantiles {
  /** With fewer samples, even their whole range holds the true median less than 95% of the time. */
  public static final int LEAST_FOR_AN_INTERVAL = 6;

  private Quantiles() {}

  public static double median(Collection<Double> values) {
    return of(values, 0.5);
  }

  /**
   * Returns the half-width of a 95% interval for the median of positive samples, on a logarithmic
   * scale. The interval comes from the samples' ranks (the sign test), so outliers do not widen it.
   */
  public static Optional<Double> noiseOfTheMedian(Collection<Double> samples) {
    int count = samples.size();
    if (count < LEAST_FOR_AN_INTERVAL) {
      return Optional.empty();
    }
    List<Double> sorted = samples.stream().sorted().toList();
    int outside = outsideTheMediansInterval(count);
    double median = median(sorted);
    return Optional.of(
        Math.log(Math.max(median / sorted.get(outside), sorted.get(count - 1 - outside) / median)));
  }

  /** Returns how many of the sorted samples lie on each side of a 95% interval for their median. */
  static int outsideTheMediansInterval(int count) {
    // The number of samples below the true median is binomial, here approximated as normal.
    return Math.max(0, (int) ((count - 1 - 1.96 * Math.sqrt(count)) / 2));
  }

  public static double of(Collection<Double> values, double share) {
    List<Double> sorted = values.stream().sorted().toList();
    double place = share * (sorted.size() - 1);
    double below = sorted.get((int) place);
    return below + (sorted.get((int) Math.ceil(place)) - below) * (place - (int) place);
  }
}
