package gpubench.family.ethash;

import static gpubench.pack.algorithm.Reference.ITEM_WORDS;

import gpubench.system.Words;
import gpubench.system.error.Heap;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * Ethash's cache: a table of 64-byte rows, from which every dataset item is computed. {@code seed}
 * is in hex.
 */
public record CacheTable(String seed, int rows) {
  private static volatile SoftReference<@Nullable Built> lastBuilt = new SoftReference<>(null);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Built(CacheTable cache, int[] words) {}

  /**
   * Returns the table's words, which callers must not change. The last table is kept while memory
   * allows, because thousands of KawPow's programs share one.
   */
  int[] words() {
    Built last = lastBuilt.get();
    if (last == null || !last.cache.equals(this)) {
      last = new Built(this, build());
      lastBuilt = new SoftReference<>(last);
    }
    return last.words;
  }

  private int[] build() {
    String fix = "choose an earlier block if the pack has one";
    int[] cache = Heap.table(rows * ITEM_WORDS, "the CPU reference's cache", fix);
    int[] row = Words.ofHex(seed);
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
