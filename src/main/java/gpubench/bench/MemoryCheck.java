package gpubench.bench;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.warpmix.Parameters;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Compares a pack's stored tables with recomputed ones. Vectors and spot checks read too few words
 * to find a bad one.
 */
final class MemoryCheck {
  private static final int CACHE_CHUNK_WORDS = 1 << 18;
  private static final int DATASET_PLACES = 64;
  private static final int WORDS_PER_PLACE = 256;
  private static final int ITEM_WORDS = 16;
  // Keeps the verdicts of one launch to 1 MiB of the host's memory.
  private static final int MAX_ITEMS_PER_LAUNCH = 1 << 17;

  private final Session session;
  private final int datasetMib;
  private Optional<String> firstWrongItem = Optional.empty();

  MemoryCheck(Session session, int datasetMib) {
    this.session = session;
    this.datasetMib = datasetMib;
  }

  /**
   * Returns how many words it found right, and fails with {@code WRONG_RESULTS} at one that is not.
   */
  long requireIntact(String when) {
    Optional<String> difference =
        cacheDifference()
            .map(word -> "cache " + word)
            .or(() -> datasetDifference().map(word -> "dataset " + word));
    if (difference.isPresent()) {
      throw Failure.WRONG_RESULTS.error(
          "memory check "
              + when
              + ": FAIL ("
              + difference.get()
              + "). The device's memory does not keep what was stored. Undo any overclock, or use"
              + " another card.");
    }
    return cacheWords() + datasetWords();
  }

  long cacheWords() {
    return session.reference().cache().capacity();
  }

  long datasetWords() {
    return Integer.toUnsignedLong(Parameters.datasetWords(datasetMib));
  }

  /** Every word, against the CPU reference. */
  Optional<String> cacheDifference() {
    LongStream starts =
        LongStream.range(0, cacheWords() / CACHE_CHUNK_WORDS)
            .map(chunk -> chunk * CACHE_CHUNK_WORDS);
    return difference(
        session.tables().cache(), starts, CACHE_CHUNK_WORDS, session.reference().cache()::get);
  }

  /** A sample against the CPU reference, and every word against the device's own recomputation. */
  Optional<String> datasetDifference() {
    long lastStart = datasetWords() - WORDS_PER_PLACE;
    LongStream starts =
        LongStream.concat(
            LongStream.of(0, lastStart),
            session.workspace().random().longs(DATASET_PLACES - 2, 0, lastStart));
    return datasetDifference(starts, WORDS_PER_PLACE)
        .or(
            () -> {
              LaunchSize.inSlices(
                  datasetMib * Tables.ITEMS_PER_MIB, MAX_ITEMS_PER_LAUNCH, this::checkItems);
              return firstWrongItem;
            });
  }

  private long checkItems(int first, int count) {
    if (firstWrongItem.isPresent()) {
      return 0;
    }
    report();
    Device.Buffer dataset = session.tables().dataset(datasetMib);
    Device.Buffer out = session.workspace().poisonedOutput(count);
    long nanos =
        session
            .fill()
            .checkDataset(
                out,
                dataset,
                session.tables().cache(),
                session.pack().parameters().cacheLines(),
                first,
                count)
            .awaitNanos();
    int[] verdicts = out.read(0, 2 * count);
    firstWrongItem =
        IntStream.range(0, count)
            .filter(i -> verdicts[2 * i] != 0 || verdicts[2 * i + 1] != first + i)
            .mapToObj(i -> describe((long) (first + i) * ITEM_WORDS))
            .findFirst();
    return nanos;
  }

  private String describe(long firstWord) {
    return datasetDifference(LongStream.of(firstWord), ITEM_WORDS)
        .orElse(
            "word "
                + firstWord
                + " or one of the next 15 failed the device's own check, yet reads back right");
  }

  private Optional<String> datasetDifference(LongStream starts, int words) {
    return difference(
        session.tables().dataset(datasetMib), starts, words, session.reference()::datasetWord);
  }

  private Optional<String> difference(
      Device.Buffer table, LongStream starts, int words, IntUnaryOperator expected) {
    for (long start : starts.toArray()) {
      report();
      int[] actual = table.read(start * Integer.BYTES, words);
      for (int i = 0; i < words; i++) {
        int wanted = expected.applyAsInt((int) (start + i));
        if (actual[i] != wanted) {
          return Optional.of(
              String.format(
                  Locale.ROOT, "word %d: expected %08x, got %08x", start + i, wanted, actual[i]));
        }
      }
    }
    return Optional.empty();
  }

  private void report() {
    session.workspace().progress().working(Progress.Activity.of("checking the memory"));
  }
}
