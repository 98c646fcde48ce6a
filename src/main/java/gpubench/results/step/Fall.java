package gpubench.results.step;

import gpubench.results.Rate;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** How much slower a hash is at a larger dataset size than at a smaller one. */
public record Fall(Rate smaller, Rate larger) {
  /** The ratio of a fall by a fifth. Smaller falls are not reported. */
  private static final double NOTABLE = 1.25;

  static final Comparator<Fall> BY_RATIO = Comparator.comparingDouble(Fall::ratio);

  /** Sums up two or more trusted rates, in the order of their sizes, in one sentence. */
  public static String describe(List<Rate> rates) {
    List<Fall> falls = notable(rates);
    if (falls.isEmpty()) {
      return String.format(
          "No cliff: from %s to %s, the measured rate never falls by as much as a fifth.",
          Text.size(rates.getFirst().datasetMib()), Text.size(rates.getLast().datasetMib()));
    }
    Optional<Fall> deepest = falls.stream().filter(Fall::isClear).findFirst();
    if (deepest.isEmpty()) {
      return "The sweep cannot tell a cliff from noise: " + falls.getFirst().inWords() + ".";
    }
    for (Fall dip : falls) {
      Optional<Rate> recovery = dip.recovery(rates);
      if (recovery.isPresent()) {
        return String.format(
            "The rate falls and rises again: %s, but at %s it is back to %s.%s",
            dip.inWords(),
            Text.size(recovery.get().datasetMib()),
            recovery.get().inWords(),
            dip.equals(deepest.get())
                ? ""
                : " In the deepest fall, " + deepest.get().inWords() + ".");
      }
    }
    return "The cliff: " + deepest.get().inWords() + ".";
  }

  /** Whether the rate clearly falls at some size, and then regains half of that fall. */
  static boolean hasADip(List<Rate> rates) {
    return notable(rates).stream().anyMatch(fall -> fall.recovery(rates).isPresent());
  }

  /** Returns the notable falls between any two of the sizes, the deepest first. */
  static List<Fall> notable(List<Rate> rates) {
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
  boolean isClear() {
    return smaller.isClearlyAbove(larger);
  }

  /** Returns the rate that is half way down, on a logarithmic scale. */
  double midpoint() {
    return Math.sqrt(smaller.mhashPerS() * larger.mhashPerS());
  }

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
}
