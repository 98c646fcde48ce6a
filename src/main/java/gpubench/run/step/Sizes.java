package gpubench.run.step;

import gpubench.pack.Pack;
import gpubench.run.option.Converter;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The sizes of a sweep in MiB. An automatic one has none until the device is known. */
public record Sizes(boolean isAutomatic, List<Integer> mib) {
  public static final Sizes OF_A_DATASET = new Sizes(false, List.of(64, 128, 256, 512, 1024));
  public static final Sizes OF_ONE_HASH = new Sizes(false, List.of(1, 4, 16, 64, 256));
  public static final Sizes EVERY_DOUBLING =
      new Sizes(false, IntStream.rangeClosed(0, 10).mapToObj(power -> 1 << power).toList());

  private static final int MOST = 256;
  private static final int USUAL_AUTOMATIC_COUNT = 16;
  private static final int LARGEST_MIB = 8192;
  // Coarse, so that the memory in use by others seldom changes the sizes.
  private static final int LAST_STEP_MIB = 512;

  /**
   * Returns a size well inside the last cache: a quarter of it at most, since data-centre cards
   * split theirs in halves. 1 MiB fits where the cache is unknown.
   */
  public static int insideTheCache(long cacheKib) {
    return Integer.highestOneBit(Math.max(1, (int) (cacheKib / 1024 / 4)));
  }

  /** Doubles from an eighth of the cache on, with half steps where the knee is likely. */
  public static List<Integer> automatic(long cacheKib, int roomMib) {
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

  /** Questions two sizes such as 8 and 192, which may have been meant as one round number. */
  public Optional<String> question() {
    return mib.stream()
        .filter(low -> low > 99 && low < 1000 && Integer.bitCount(low) > 1)
        .flatMap(
            low ->
                mib.stream()
                    .filter(high -> high < 100 && Integer.bitCount(1000 * high + low) <= 2)
                    .map(
                        high ->
                            String.format(
                                "%s,%s is read as two sizes. If you meant %s%s MiB, leave out the"
                                    + " comma.",
                                high, low, high, low)))
        .findFirst();
  }

  /** Returns about how many there will be. */
  public int usualCount() {
    return isAutomatic ? USUAL_AUTOMATIC_COUNT : mib.size();
  }

  /** Returns the nearest sizes at which the pack's hash is defined. */
  public Sizes suiting(Pack pack) {
    return pack.algorithm()
        .map(hash -> new Sizes(isAutomatic, mib.stream().map(hash::sizeNear).distinct().toList()))
        .orElse(this);
  }

  public static final class Reader implements Converter<Sizes> {
    @Override
    public Sizes read(Setting setting) {
      if (setting.is("auto")) {
        return new Sizes(true, List.of());
      }
      if (setting.is("none")) {
        return new Sizes(false, List.of());
      }
      Matcher thousands =
          Pattern.compile("(?<![\\d.])(\\d{1,3}),(0\\d\\d)(?!\\d)").matcher(setting.text());
      if (thousands.find()) {
        throw setting.invalid(
            String.format(
                "without a comma inside a number. Did you mean %s%s, or %s,%s? Write that",
                thousands.group(1),
                thousands.group(2),
                thousands.group(1),
                Integer.valueOf(thousands.group(2))));
      }
      String wanted =
          "auto, none, or up to "
              + MOST
              + " sizes in MiB between commas, such as 64,256,1024 or 512,2GiB";
      if (setting.items().size() > MOST) {
        throw setting.invalid(wanted);
      }
      try {
        return new Sizes(
            false,
            setting.items().stream()
                .map(size -> size.size(20, 1, 999_999_999))
                .distinct()
                .sorted()
                .toList());
      } catch (BenchException noSize) {
        throw setting.invalid(wanted);
      }
    }
  }
}
