package gpubench.run.step;

import gpubench.pack.Pack;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The sizes in MiB of a sweep or a memory map. Automatic sizes are an empty list, since they are
 * chosen only once the device is known.
 */
public record SweepSizes(boolean isAutomatic, List<Integer> mib) {
  public static final SweepSizes NONE = new SweepSizes(false, List.of());
  public static final SweepSizes OF_A_DATASET =
      new SweepSizes(false, List.of(64, 128, 256, 512, 1024));
  public static final SweepSizes OF_ONE_HASH = new SweepSizes(false, List.of(1, 4, 16, 64, 256));
  public static final SweepSizes EVERY_DOUBLING =
      new SweepSizes(false, IntStream.rangeClosed(0, 10).mapToObj(power -> 1 << power).toList());

  // No size starts with a zero, so such a group belongs to a number such as 1,024.
  private static final Pattern GROUPED_DIGITS =
      Pattern.compile("(?<![\\d.])\\d{1,3},0\\d\\d(?!\\d)");

  private static final int MOST = 256;
  private static final int USUAL_AUTOMATIC_COUNT = 16;
  private static final int LARGEST_MIB = 8192;
  // The largest size is a multiple of this, so that other users of the memory seldom change it.
  private static final int LAST_STEP_MIB = 512;

  /**
   * Returns a size that surely fits in the device cache. That is at most a quarter of it, since
   * data-centre cards split their L2 cache in halves. It is 1 MiB if the cache's size is unknown.
   */
  public static int insideTheCache(long cacheKib) {
    return powerOfTwoWithin(cacheKib / 1024.0 / 4);
  }

  private static int powerOfTwoWithin(double mib) {
    return Integer.highestOneBit(Math.max(1, (int) mib));
  }

  /**
   * Returns sizes that double from an eighth of the device cache up to the free memory, with half
   * steps near the size of that cache, where the rate is likely to fall.
   */
  public static List<Integer> automatic(long cacheKib, int roomMib) {
    double cacheMib = cacheKib / 1024.0;
    int wholeSteps = roomMib / LAST_STEP_MIB * LAST_STEP_MIB;
    int largest = Math.min(LARGEST_MIB, wholeSteps > 0 ? wholeSteps : powerOfTwoWithin(roomMib));
    SortedSet<Integer> sizes = new TreeSet<>(Set.of(largest));
    for (int mib = powerOfTwoWithin(cacheMib / 8); mib < largest; mib *= 2) {
      sizes.add(mib);
      if (mib >= cacheMib / 2 && mib <= 2 * cacheMib) {
        sizes.add(Math.min(largest, mib * 3 / 2));
      }
    }
    return List.copyOf(sizes);
  }

  /** Returns the number of sizes, or an estimate if they are automatic. */
  public int usualCount() {
    return isAutomatic ? USUAL_AUTOMATIC_COUNT : mib.size();
  }

  /** Returns the nearest sizes at which the pack's hash is defined. */
  public SweepSizes suiting(Pack pack) {
    UnaryOperator<Integer> near =
        size -> pack.algorithm().map(hash -> hash.sizeNear(size)).orElse(size);
    return new SweepSizes(isAutomatic, mib.stream().map(near).distinct().toList());
  }

  /** Reads "auto", "none", or sizes between commas. */
  public static SweepSizes parse(Setting value) {
    if (value.is("auto") || value.is("none")) {
      return new SweepSizes(value.is("auto"), List.of());
    }
    if (GROUPED_DIGITS.matcher(value.text()).find()) {
      throw value.invalid("without a comma inside a number, such as 1024 for 1,024");
    }
    String wanted =
        "auto, none, or up to %s sizes in MiB between commas, such as 64,256,1024 or 512,2GiB"
            .formatted(MOST);
    if (value.items().size() > MOST) {
      throw value.invalid(wanted);
    }
    SortedSet<Integer> sizes = new TreeSet<>();
    try {
      value.items().forEach(size -> sizes.add(size.mebibytes(1, 999_999_999)));
    } catch (BadInputException notASize) {
      throw value.invalid(wanted);
    }
    return new SweepSizes(false, List.copyOf(sizes));
  }
}
