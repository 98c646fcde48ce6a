package gpubench.results.report;

import gpubench.results.report.StudyRun.Drift;
import gpubench.results.step.RelativeResult;
import gpubench.results.step.RelativeResult.Relative;
import gpubench.stats.Ratio;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Compares the rates of any two ranked points. Two points that were timed in turns with one
 * baseline are compared through it. Others are compared by their own runs, whose interval must also
 * allow for all that the machine's speed may have changed between them.
 *
 * @param points how many points are being compared with each other
 */
record PointRatios(List<Drift> drifts, int points) {
  /** Returns the first point's rate over the second's. */
  Ratio of(StudyRun point, StudyRun other) {
    if (point.isTheSameAs(other)) {
      return Ratio.ONE;
    }
    if (shareABaseline(point, other)) {
      return overItsBaseline(point).over(overItsBaseline(other));
    }
    double noise = point.rate().noise() + other.rate().noise();
    noise = Math.max(noise, point.run().speedNoiseBetweenRuns(other.run()));
    for (Drift drift : drifts) {
      noise = Math.max(noise, Math.max(drift.noiseOf(point), drift.noiseOf(other)));
    }
    return Ratio.within(point.rate().mhashPerS() / other.rate().mhashPerS(), noise);
  }

  /** Whether the first point is significantly faster, allowing for the number of pairs compared. */
  boolean isClearlyFaster(StudyRun point, StudyRun other) {
    Ratio ratio = of(point, other);
    return Math.log(ratio.ratio()) > intervalWidening() * Math.log(ratio.ratio() / ratio.low());
  }

  boolean areTied(StudyRun point, StudyRun other) {
    return !isClearlyFaster(point, other) && !isClearlyFaster(other, point);
  }

  /** Returns the share by which two points must differ for the difference to be trusted. */
  double smallestDifference(StudyRun point, StudyRun other) {
    return Math.expm1(intervalWidening() * of(point, other).noise());
  }

  /** Orders points from the slowest to the fastest, by their ratios to one of them. */
  Comparator<StudyRun> byRateOver(StudyRun reference) {
    return Comparator.comparingDouble(point -> of(point, reference).ratio());
  }

  static boolean shareABaseline(StudyRun point, StudyRun other) {
    boolean eitherTookTurns = turnsOf(point).isPresent() || turnsOf(other).isPresent();
    return eitherTookTurns
        && point.isOfTheStudyAndCardOf(other)
        && baselineOf(point) == baselineOf(other);
  }

  /**
   * Returns the result of timing the point alternately with the study's baseline. It is empty if
   * that was not done, or if either rate is doubtful or unverified.
   */
  static Optional<Relative> turnsOf(StudyRun point) {
    return point.run().result(RelativeResult.class).trusted();
  }

  /**
   * Among many pairs, some would leave their 95% intervals by chance. This factor widens each
   * interval as Bonferroni's correction does, to within 3%.
   */
  private double intervalWidening() {
    return Math.sqrt(1 + Math.log(Math.max(1, points * (points - 1) / 2)) / 2);
  }

  private static int baselineOf(StudyRun point) {
    return turnsOf(point).map(Relative::baselinePoint).orElse(point.place().point());
  }

  private static Ratio overItsBaseline(StudyRun point) {
    return turnsOf(point).map(Relative::median).orElse(Ratio.ONE);
  }
}
