package gpubench.results.step;

import gpubench.results.Outcome;
import gpubench.results.Rate;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The two neighbouring dataset sizes between which the rate first falls steeply.
 *
 * @param fall the fastest rate over the slowest rate at a larger size, among {@code sizesMib}
 */
public record Knee(int fromMib, int toMib, double fall, List<Integer> sizesMib) {
  private static final Comparator<Rate> BY_RATE = Comparator.comparingDouble(Rate::mhashPerS);

  /**
   * Finds the knee of rates in the order of their sizes. The search goes from the fastest size to
   * where the rate has halved or has made half of its whole fall, and takes the steepest pair of
   * neighbours on the way. So a second, deeper fall at several GiB does not hide the first one. The
   * rate must then stay down, by more than the noise.
   */
  public static Outcome<Knee> of(List<Rate> points) {
    if (points.stream().anyMatch(Rate::usesPerHashMemory)) {
      return Outcome.ofSkipped("a larger hash is more work, so the rate falls at every size");
    }
    if (points.size() < 3) {
      return Outcome.ofSkipped("it takes at least three sizes");
    }
    if (!points.stream().allMatch(Rate::isTrusted)) {
      return Outcome.ofSkipped("some of the rates are unverified or doubtful");
    }
    if (Fall.notable(points).isEmpty()) {
      return Outcome.ofSkipped("the rate falls by less than a fifth over these sizes");
    }
    if (Fall.hasADip(points)) {
      return Outcome.ofSkipped("the rate falls and rises again");
    }
    Fall whole = wholeFall(points);
    List<Rate> falling = points.subList(points.indexOf(whole.smaller()), points.size());
    double halfway = Math.max(whole.smaller().mhashPerS() / 2, whole.midpoint());
    int firstDown = falling.size();
    while (firstDown > 1 && falling.get(firstDown - 1).mhashPerS() <= halfway) {
      firstDown--;
    }
    List<Rate> down = falling.subList(firstDown, falling.size());
    if (!Fall.notable(points).contains(whole)
        || down.isEmpty()
        || !down.stream().allMatch(whole.smaller()::isClearlyAbove)) {
      return Outcome.ofSkipped("the rate falls by no more than the noise");
    }
    Fall steepest =
        IntStream.range(0, firstDown)
            .mapToObj(i -> new Fall(falling.get(i), falling.get(i + 1)))
            .max(Fall.BY_RATIO)
            .orElseThrow();
    return Outcome.of(
        new Knee(
            steepest.smaller().datasetMib(),
            steepest.larger().datasetMib(),
            whole.ratio(),
            points.stream().map(Rate::datasetMib).toList()));
  }

  /** Returns the fall from the fastest size to the slowest larger one. */
  static Fall wholeFall(List<Rate> points) {
    Rate top = Collections.max(points, BY_RATE);
    return new Fall(
        top, Collections.min(points.subList(points.indexOf(top), points.size()), BY_RATE));
  }
}
