package gpubench.step.sweep;

import gpubench.result.Outcome;
import gpubench.result.Rate;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The neighbouring sizes between which the rate has halved or made half its fall, and that whole
 * fall as a ratio.
 */
record Knee(int fromMib, int toMib, double fall) {
  static final double NOTABLE_FALL = 1.25;
  private static final Comparator<Rate> BY_RATE = Comparator.comparingDouble(Rate::mhashPerS);

  /**
   * The fall is from the fastest size to the slowest one above it, on a logarithmic scale. A
   * second, deeper fall at several GiB must not hide the first, so half the top rate counts too.
   * Every size past the knee must stay down, by more than the noise.
   */
  static Outcome<Knee> of(List<Rate> points) {
    if (points.stream().anyMatch(rate -> rate.inFlight() != null)) {
      return Outcome.ofSkipped("a larger hash is more work, so the rate falls at every size");
    }
    if (points.size() < 3) {
      return Outcome.ofSkipped("it takes at least three sizes");
    }
    if (!points.stream().allMatch(Rate::isTrusted)) {
      return Outcome.ofSkipped("some of the rates are unverified or doubtful");
    }
    List<Rate> falling = fromTheTop(points);
    double top = falling.getFirst().mhashPerS();
    double bottom = Collections.min(falling, BY_RATE).mhashPerS();
    if (top / bottom < NOTABLE_FALL) {
      return Outcome.ofSkipped("the rate falls by less than a fifth over these sizes");
    }
    double halfway = Math.max(top / 2, Math.sqrt(top * bottom));
    int below = falling.size();
    while (falling.get(below - 1).mhashPerS() <= halfway) {
      below--;
    }
    List<Rate> past = falling.subList(below, falling.size());
    if (past.isEmpty() || !past.stream().allMatch(falling.getFirst()::isClearlyAbove)) {
      return Outcome.ofSkipped("the rate falls by no more than the noise");
    }
    return Outcome.of(
        new Knee(
            falling.get(below - 1).datasetMib(), falling.get(below).datasetMib(), top / bottom));
  }

  static double fallOf(List<Rate> points) {
    List<Rate> falling = fromTheTop(points);
    return falling.getFirst().mhashPerS() / Collections.min(falling, BY_RATE).mhashPerS();
  }

  private static List<Rate> fromTheTop(List<Rate> points) {
    return points.subList(points.indexOf(Collections.max(points, BY_RATE)), points.size());
  }
}
