package gpubench.family.ethash;

import static gpubench.hash.Reference.ITEM_WORDS;

import gpubench.hash.Primes;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/** What follows from an epoch's number, in Ethash and in KawPow alike. */
public record Epoch(int number) {
  /** Item numbers then take 31 bits. */
  static final int MAX_DATASET_MIB = 131071;

  static final int PAGE_BYTES = 128;

  private static final int FIRST_MIB = 1024;
  private static final int MIB_PER_EPOCH = 8;
  static final int LAST = (MAX_DATASET_MIB - FIRST_MIB) / MIB_PER_EPOCH;

  private static volatile SoftReference<@Nullable Built> lastBuilt = new SoftReference<>(null);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Built(int epoch, int[] cache) {}

  /** The sweep's rule, which at the epoch's own size gives its own dataset. */
  public static int pages(int datasetMib) {
    return (int) Primes.largestUpTo(((long) datasetMib << 20) / PAGE_BYTES);
  }

  int datasetMib() {
    return FIRST_MIB + MIB_PER_EPOCH * number;
  }

  int cacheRows() {
    return (int) Primes.largestUpTo(262144 + 2048L * number);
  }

  int[] seed() {
    int[] seed = new int[8];
    for (int i = 0; i < number; i++) {
      seed = Keccak.hash256(seed);
    }
    return seed;
  }

  /**
   * Callers must not change it. The last one is kept while memory allows, since KawPow's programs
   * share an epoch by the thousand.
   */
  int[] cache() {
    Built last = lastBuilt.get();
    if (last == null || last.epoch != number) {
      last = new Built(number, buildCache());
      lastBuilt = new SoftReference<>(last);
    }
    return last.cache;
  }

  private int[] buildCache() {
    int rows = cacheRows();
    int[] cache = new int[rows * ITEM_WORDS];
    int[] row = seed();
    for (int i = 0; i < rows; i++) {
      row = Keccak.hash512(row);
      System.arraycopy(row, 0, cache, i * ITEM_WORDS, ITEM_WORDS);
    }
    for (int pass = 0; pass < 3; pass++) {
      for (int i = 0; i < rows; i++) {
        int other = Integer.remainderUnsigned(cache[i * ITEM_WORDS], rows);
        for (int k = 0; k < ITEM_WORDS; k++) {
          row[k] ^= cache[other * ITEM_WORDS + k];
        }
        row = Keccak.hash512(row);
        System.arraycopy(row, 0, cache, i * ITEM_WORDS, ITEM_WORDS);
      }
    }
    return cache;
  }
}
