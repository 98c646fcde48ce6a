package gpubench.results.compare;

import gpubench.results.Description;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.stats.Statistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * How far the machine's speed strayed during one run, below and above its speed in the raw run.
 * Both are distances on a logarithmic scale. A rate's own interval cannot see a slow spell that
 * lasts as long as its step, but the rest of the run can.
 */
record Swing(double below, double above) {
  static final Swing NONE = new Swing(0, 0);

  /** A larger difference between two timings is a change of conditions, and is not noise. */
  static final double MOST = Math.log(2.5);

  private static final int STRETCHES = 10;
  // A short run has not seen the machine's fastest or slowest moment.
  private static final double MARGIN = 1.25;

  /** Takes each tenth of the raw run, and each later timing of the same kernel at the same size. */
  static Swing of(Run run, Description description) {
    Rate raw = run.rate().orElseThrow();
    List<Double> offsets = new ArrayList<>(List.of(0.0));
    raw.spread().ifPresent(spread -> offsets.addAll(tenths(raw, spread)));
    for (Rate later : description.honestRates) {
      double offset = Math.log(later.mhashPerS() / raw.mhashPerS());
      if (later.datasetMib() == raw.datasetMib() && later.isTrusted() && Math.abs(offset) < MOST) {
        offsets.add(offset);
      }
    }
    return new Swing(-MARGIN * Collections.min(offsets), MARGIN * Collections.max(offsets));
  }

  static Swing eitherWay(double distance) {
    return new Swing(distance, distance);
  }

  /** Returns the swing that cancels a change of the machine's speed. */
  static Swing undoing(double change) {
    return new Swing(Math.max(0, change), Math.max(0, -change));
  }

  double range() {
    return below + above;
  }

  Swing atMost(double distance) {
    return new Swing(Math.min(below, distance), Math.min(above, distance));
  }

  Swing plus(Swing other) {
    return new Swing(below + other.below, above + other.above);
  }

  /** Returns the swing for a figure of another step, which may have met any of those speeds. */
  Swing atAnyMoment() {
    return eitherWay(range());
  }

  /** Returns how far this run's figure may stray from the base's, by the swings of both. */
  Swing against(Swing base) {
    return new Swing(below + base.above, above + base.below);
  }

  /**
   * Clamps each tenth to the 5th and 95th percentiles, so that one stall is not taken for a slow
   * period.
   */
  private static List<Double> tenths(Rate raw, Statistics spread) {
    double lowest = Math.min(0, Math.log(spread.p5MhashPerS() / raw.mhashPerS()));
    double highest = Math.max(0, Math.log(spread.p95MhashPerS() / raw.mhashPerS()));
    List<Double> rates = raw.series().mhashPerS();
    int count = Math.min(STRETCHES, rates.size());
    List<Double> offsets = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<Double> stretch =
          rates.subList(i * rates.size() / count, (i + 1) * rates.size() / count);
      double offset = Math.log(meanTime(rates) / meanTime(stretch));
      offsets.add(Math.max(lowest, Math.min(offset, highest)));
    }
    return offsets;
  }

  private static double meanTime(List<Double> rates) {
    return rates.stream().mapToDouble(rate -> 1 / rate).average().orElseThrow();
  }
}
