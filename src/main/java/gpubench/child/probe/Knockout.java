package gpubench.child.probe;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Picks the fastest of many candidates from noisy trials. Each round drops the slower half and
 * gives the rest more turns, so that most of the time goes to the close calls.
 */
final class Knockout {
  private Knockout() {}

  /** Each round has at least {@code trialsPerRound} trials, and at least one of each candidate. */
  static <T> T winner(List<T> candidates, int trialsPerRound, ToDoubleFunction<T> rate) {
    Map<T, Double> scores = new HashMap<>();
    List<T> left = candidates;
    while (left.size() > 1) {
      for (int turn = 0; turn < Math.ceilDiv(trialsPerRound, left.size()); turn++) {
        // All that are left had the same turns, so a slow spell of the host costs each alike.
        left.forEach(each -> scores.merge(each, rate.applyAsDouble(each), Double::sum));
      }
      left =
          left.stream()
              .sorted(Comparator.comparingDouble(each -> -scores.getOrDefault(each, 0.0)))
              .limit(Math.ceilDiv(left.size(), 2))
              .toList();
    }
    return left.getFirst();
  }
}
