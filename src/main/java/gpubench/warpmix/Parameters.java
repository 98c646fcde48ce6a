package gpubench.warpmix;

import gpubench.Sha256;

/** What fixes one warpmix hash. {@code cacheMib} is 0 for a closed-form dataset. */
public record Parameters(
    DatasetKind datasetKind, String datasetSeed, String programSeed, int cacheMib, int datasetMib) {
  public static final int MAX_CACHE_MIB = 1024;
  public static final int MAX_DATASET_MIB = 16383;

  /** Whether dataset words come from a cache or from a formula. */
  public enum DatasetKind {
    MEMORY_HARD,
    CLOSED_FORM
  }

  public boolean hasCache() {
    return datasetKind == DatasetKind.MEMORY_HARD;
  }

  public int cacheLines() {
    return cacheMib * 16384;
  }

  /** Unsigned: from 8192 MiB up the count needs all 32 bits. */
  public static int datasetWords(int datasetMib) {
    return datasetMib * 262144;
  }

  int[] key() {
    return Words.of(Sha256.of("warpmix/1/dataset/" + datasetSeed));
  }
}
