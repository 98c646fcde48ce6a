package gpubench.child.probe;

import java.util.ArrayList;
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
    List<T> left = new ArrayList<>(candidates);
    while (left.size() > 1) {
      for (int turn = 0; turn < Math.ceilDiv(trialsPerRound, left.size()); turn++) {
        // The candidates take turns, so a slow spell of the host costs each of them the same.
        left.forEach(each -> scores.merge(each, rate.applyAsDouble(each), Double::sum));
      }
      left.sort(Comparator.comparingDouble(each -> -scores.getOrDefault(each, 0.0)));
      left.subList(Math.ceilDiv(left.size(), 2), left.size()).clear();
    }
    return left.getFirst();
  }
}
