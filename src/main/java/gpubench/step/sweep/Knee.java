package gpubench.step.sweep;

import gpubench.result.Outcome;
import gpubench.result.Rate;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The neighbouring sizes between which the rate has halved or made half its fall, and that whole
 * fall as a ratio.
 */
record Knee(int fromMib, int toMib, double fall) {
  private static final double NOTABLE_FALL = 1.25;
  private static final Comparator<Rate> BY_RATE = Comparator.comparingDouble(Rate::mhashPerS);

  /**
   * The fall is from the fastest size to the slowest one above it, on a logarithmic scale. A
   * second, deeper fall at several GiB must not hide the first, so half the top rate counts too.
   */
  static Outcome<Knee> of(List<Rate> points) {
    if (points.size() < 3) {
      return Outcome.ofSkipped("it takes at least three sizes");
    }
    List<Rate> falling = fromTheTop(points);
    double top = falling.getFirst().mhashPerS();
    double bottom = Collections.min(falling, BY_RATE).mhashPerS();
    if (top / bottom < NOTABLE_FALL) {
      return Outcome.ofSkipped("the rate falls by less than a fifth over these sizes");
    }
    int below =
        IntStream.range(1, falling.size())
            .filter(i -> falling.get(i).mhashPerS() <= Math.max(top / 2, Math.sqrt(top * bottom)))
            .findFirst()
            .orElseThrow();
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
