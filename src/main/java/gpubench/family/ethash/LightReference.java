package gpubench.family.ethash;

import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The CPU reference of a {@link PagedAlgorithm}. Like a light client, it computes each dataset item
 * from the cache table when it needs the item, so the host never holds a dataset.
 */
public abstract class LightReference implements Reference {
  private static final int FNV_PRIME = 0x01000193;

  private final int[] cache;
  private final int rows;
  private final int parents;

  protected LightReference(PagedAlgorithm algorithm) {
    cache = algorithm.cache().words();
    rows = cache.length / ITEM_WORDS;
    parents = algorithm.parents();
  }

  /**
   * Hashes the header's words, followed by the nonce's low and high word. Returns the 8 words of
   * the final hash, followed by those of any mix digest.
   */
  protected abstract int[] hash(int[] headerAndNonce, int pages);

  @Override
  public final IntBuffer cache() {
    return IntBuffer.wrap(cache).asReadOnlyBuffer();
  }

  @Override
  public final int[] item(int index) {
    return items(index, 1);
  }

  @Override
  public final List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
    int pages = PagedAlgorithm.pages(datasetMib);
    int[] headerWords = Words.ofHex(header);
    List<String> hashes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long nonce = firstNonce + i;
      int[] nonceWords = {(int) nonce, (int) (nonce >>> 32)};
      hashes.add(Words.hex(hash(Words.joined(headerWords, nonceWords), pages)));
    }
    return hashes;
  }

  /**
   * Returns the words of consecutive dataset items. They are computed side by side, so that the CPU
   * can overlap their reads of the cache table.
   */
  protected final int[] items(int first, int count) {
    int[][] mixes = new int[count][];
    Arrays.setAll(mixes, i -> start(first + i));
    for (int j = 0; j < parents; j++) {
      for (int i = 0; i < count; i++) {
        int[] mix = mixes[i];
        int parent = rowStart(fnv1((first + i) ^ j, mix[j % ITEM_WORDS]));
        for (int k = 0; k < ITEM_WORDS; k++) {
          mix[k] = fnv1(mix[k], cache[parent + k]);
        }
      }
    }
    return Stream.of(mixes).map(Keccak::hash512).flatMapToInt(IntStream::of).toArray();
  }

  /** Returns the page that a word of the mix selects. */
  protected final int[] page(int word, int pages) {
    return items(2 * Integer.remainderUnsigned(word, pages), 2);
  }

  /** Folds a mix of 32 words into 8. */
  protected static int[] digest(int[] mix) {
    return IntStream.range(0, 8)
        .map(k -> Arrays.stream(mix, 4 * k, 4 * k + 4).reduce(0, LightReference::fnv1))
        .toArray();
  }

  protected static int fnv1(int a, int b) {
    return (a * FNV_PRIME) ^ b;
  }

  private int[] start(int index) {
    int[] row = Arrays.copyOfRange(cache, rowStart(index), rowStart(index) + ITEM_WORDS);
    row[0] ^= index;
    return Keccak.hash512(row);
  }

  private int rowStart(int number) {
    return Integer.remainderUnsigned(number, rows) * ITEM_WORDS;
  }
}
