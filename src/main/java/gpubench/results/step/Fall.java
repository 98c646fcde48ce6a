package gpubench.results.step;

import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** How much slower a hash is at a larger dataset size than at a smaller one. */
public record Fall(Rate smaller, Rate larger) {
  /** The ratio of a fall by a fifth. Smaller falls are not reported. */
  private static final double NOTABLE = 1.25;

  private static final Comparator<Fall> BY_RATIO = Comparator.comparingDouble(Fall::ratio);

  /** Sums up two or more trusted rates, in the order of their sizes, in one sentence. */
  public static String describe(List<Rate> rates) {
    List<Fall> falls = notable(rates);
    if (falls.isEmpty()) {
      return String.format(
          "No cliff: from %s to %s, the measured rate never falls by as much as a fifth.",
          Text.size(rates.getFirst().datasetMib()), Text.size(rates.getLast().datasetMib()));
    }
    Fall deepest = falls.stream().filter(Fall::isClear).findFirst().orElse(null);
    if (deepest == null) {
      return "The sweep cannot tell a cliff from noise: " + falls.getFirst().inWords() + ".";
    }
    for (Fall dip : falls) {
      Rate back = dip.recovery(rates).orElse(null);
      if (back != null) {
        String more = dip.equals(deepest) ? "" : " In the deepest fall, " + deepest.inWords() + ".";
        return String.format(
            "The rate falls and rises again: %s, but at %s it is back to %s.%s",
            dip.inWords(), Text.size(back.datasetMib()), back.inWords(), more);
      }
    }
    return "The cliff: " + deepest.inWords() + ".";
  }

  /** Returns the fall from the fastest size to the slowest larger one. */
  static Fall whole(List<Rate> rates) {
    Comparator<Rate> byRate = Comparator.comparingDouble(Rate::mhashPerS);
    Rate top = Collections.max(rates, byRate);
    return new Fall(top, Collections.min(rates.subList(rates.indexOf(top), rates.size()), byRate));
  }

  /** Returns the notable falls between any two of the sizes, the deepest first. */
  private static List<Fall> notable(List<Rate> rates) {
    List<Fall> falls = new ArrayList<>();
    for (int i = 0; i < rates.size(); i++) {
      for (Rate larger : rates.subList(i + 1, rates.size())) {
        falls.add(new Fall(rates.get(i), larger));
      }
    }
    falls.removeIf(fall -> fall.ratio() < NOTABLE);
    falls.sort(BY_RATIO.reversed());
    return falls;
  }

  double ratio() {
    return smaller.mhashPerS() / larger.mhashPerS();
  }

  /** Whether the fall is more than noise. */
  private boolean isClear() {
    return smaller.isClearlyAbove(larger);
  }

  /** Returns the rate that is half way down, on a logarithmic scale. */
  private double midpoint() {
    return Math.sqrt(smaller.mhashPerS() * larger.mhashPerS());
  }

  /** Returns the first rate at a larger size that regains half of a clear fall. */
  private Optional<Rate> recovery(List<Rate> rates) {
    if (!isClear()) {
      return Optional.empty();
    }
    return rates.stream()
        .filter(rate -> rate.datasetMib() > larger.datasetMib())
        .filter(rate -> rate.mhashPerS() > Math.max(midpoint(), NOTABLE * larger.mhashPerS()))
        .filter(rate -> rate.isClearlyAbove(larger))
        .findFirst();
  }

  private String inWords() {
    return String.format(
        "at %s it is %s times as fast as at %s",
        Text.size(smaller.datasetMib()), Text.fixed(ratio(), 1), Text.size(larger.datasetMib()));
  }

  /**
   * The two neighbouring dataset sizes between which the rate first falls steeply.
   *
   * @param fall the fastest rate over the slowest rate at a larger size, among {@code sizesMib}
   */
  public record Knee(int fromMib, int toMib, double fall, List<Integer> sizesMib) {
    /**
     * Finds the knee of rates in the order of their sizes. The search goes from the fastest size to
     * where the rate has halved or has made half of its whole fall, and takes the steepest pair of
     * neighbours on the way. So a second, deeper fall at several GiB does not hide the first one.
     * The rate must then stay down, by more than the noise.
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
      List<Fall> falls = notable(points);
      if (falls.isEmpty()) {
        return Outcome.ofSkipped("the rate falls by less than a fifth over these sizes");
      }
      if (falls.stream().anyMatch(fall -> fall.recovery(points).isPresent())) {
        return Outcome.ofSkipped("the rate falls and rises again");
      }
      Fall whole = whole(points);
      List<Rate> falling = points.subList(points.indexOf(whole.smaller), points.size());
      double halfway = Math.max(whole.smaller.mhashPerS() / 2, whole.midpoint());
      int firstDown = falling.size();
      while (firstDown > 1 && falling.get(firstDown - 1).mhashPerS() <= halfway) {
        firstDown--;
      }
      List<Rate> down = falling.subList(firstDown, falling.size());
      if (!falls.contains(whole)
          || down.isEmpty()
          || !down.stream().allMatch(whole.smaller::isClearlyAbove)) {
        return Outcome.ofSkipped("the rate falls by no more than the noise");
      }
      Fall steepest =
          IntStream.range(0, firstDown)
              .mapToObj(i -> new Fall(falling.get(i), falling.get(i + 1)))
              .max(BY_RATIO)
              .orElseThrow();
      List<Integer> sizes = points.stream().map(Rate::datasetMib).toList();
      int fromMib = steepest.smaller.datasetMib();
      return Outcome.of(new Knee(fromMib, steepest.larger.datasetMib(), whole.ratio(), sizes));
    }
  }
}
