package gpubench.stats;

import java.util.Collection;
import java.util.List;

/** Quantiles, interpolated between neighbouring values. */
public final class Quantiles {
  private Quantiles() {}

  public static double median(Collection<Double> values) {
    return of(values, 0.5);
  }

  public static double of(Collection<Double> values, double share) {
    List<Double> sorted = values.stream().sorted().toList();
    double place = share * (sorted.size() - 1);
    double below = sorted.get((int) place);
    return below + (sorted.get((int) Math.ceil(place)) - below) * (place - (int) place);
  }
}
