package gpubench.family.ethash;

import gpubench.stats.Primes;
import gpubench.system.Words;

/** What follows from an epoch's number, in Ethash and in KawPow alike. */
public record Epoch(int number) {
  /** Item numbers then take 31 bits. */
  public static final int MAX_DATASET_MIB = 131071;

  public static final int PAGE_BYTES = 128;

  private static final int FIRST_MIB = 1024;
  private static final int MIB_PER_EPOCH = 8;
  static final int LAST = (MAX_DATASET_MIB - FIRST_MIB) / MIB_PER_EPOCH;

  /** The sweep's rule, which at the epoch's own size gives its own dataset. */
  public static int pages(int datasetMib) {
    return (int) Primes.largestUpTo(((long) datasetMib << 20) / PAGE_BYTES);
  }

  int datasetMib() {
    return FIRST_MIB + MIB_PER_EPOCH * number;
  }

  private int cacheRows() {
    return (int) Primes.largestUpTo(262144 + 2048L * number);
  }

  int[] seed() {
    int[] seed = new int[8];
    for (int i = 0; i < number; i++) {
      seed = Keccak.hash256(seed);
    }
    return seed;
  }

  Cache cache() {
    return new Cache(Words.hex(seed()), cacheRows());
  }
}
