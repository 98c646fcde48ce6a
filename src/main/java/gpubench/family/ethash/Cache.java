package gpubench.family.ethash;

import static gpubench.pack.recipe.Reference.ITEM_WORDS;

import gpubench.system.Words;
import gpubench.system.error.Heap;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/** Ethash's cache of that many rows, from a seed in hex. */
public record Cache(String seed, int rows) {
  private static volatile SoftReference<@Nullable Built> lastBuilt = new SoftReference<>(null);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Built(Cache cache, int[] words) {}

  /**
   * Callers must not change them. The last cache is kept while memory allows, since KawPow's
   * programs share an epoch by the thousand.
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
    int[] cache =
        Heap.table(
            rows * ITEM_WORDS,
            "the CPU reference's cache",
            "choose an earlier block if the pack has one");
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
