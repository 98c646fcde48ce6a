package gpubench.run;

import gpubench.result.Rate;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The sizes of an automatic sweep, and the reading of any sweep. */
final class Sweep {
  private static final int LARGEST_MIB = 8192;
  // Coarse, so that the memory in use by others seldom changes the sizes.
  private static final int LAST_STEP_MIB = 512;
  private static final double NOTABLE_FALL = 1.25;

  /**
   * The neighbouring sizes between which the rate has halved or made half its fall, and that whole
   * fall as a ratio.
   */
  record Knee(int fromMib, int toMib, double fall) {}

  private Sweep() {}

  /**
   * Returns a size well inside the last cache: a quarter of it at most, since data-centre cards
   * split theirs in halves. 1 MiB fits where the cache is unknown.
   */
  static int insideTheCache(long cacheKib) {
    return Integer.highestOneBit(Math.max(1, (int) (cacheKib / 1024 / 4)));
  }

  /** Doubles from an eighth of the cache on, with half steps where the knee is likely. */
  static List<Integer> automatic(long cacheKib, int roomMib) {
    double cacheMib = cacheKib / 1024.0;
    int largest =
        Math.min(
            LARGEST_MIB,
            roomMib >= LAST_STEP_MIB
                ? roomMib / LAST_STEP_MIB * LAST_STEP_MIB
                : Integer.highestOneBit(Math.max(1, roomMib)));
    SortedSet<Integer> sizes = new TreeSet<>(Set.of(largest));
    for (int mib = Integer.highestOneBit(Math.max(1, (int) (cacheMib / 8)));
        mib < largest;
        mib *= 2) {
      sizes.add(mib);
      if (mib >= cacheMib / 2 && mib <= 2 * cacheMib) {
        sizes.add(Math.min(largest, mib * 3 / 2));
      }
    }
    return List.copyOf(sizes);
  }

  /**
   * The fall is from the fastest size to the slowest one above it, on a logarithmic scale. A
   * second, deeper fall at several GiB must not hide the first, so half the top rate counts too.
   */
  static Outcome<Knee> knee(SortedMap<Integer, Outcome<Rate>> sweep) {
    List<Rate> points =
        sweep.values().stream().flatMap(point -> point.measured().stream()).toList();
    if (points.size() < 3) {
      return new Outcome.Skipped<>("it takes at least three sizes");
    }
    Comparator<Rate> byRate = Comparator.comparingDouble(Rate::mhashPerS);
    List<Rate> falling =
        points.subList(points.indexOf(Collections.max(points, byRate)), points.size());
    double top = falling.getFirst().mhashPerS();
    double bottom = Collections.min(falling, byRate).mhashPerS();
    if (top / bottom < NOTABLE_FALL) {
      return new Outcome.Skipped<>("the rate falls by less than a fifth over these sizes");
    }
    int below =
        IntStream.range(1, falling.size())
            .filter(i -> falling.get(i).mhashPerS() <= Math.max(top / 2, Math.sqrt(top * bottom)))
            .findFirst()
            .orElseThrow();
    return new Outcome.Measured<>(
        new Knee(
            falling.get(below - 1).datasetMib(), falling.get(below).datasetMib(), top / bottom));
  }
}
