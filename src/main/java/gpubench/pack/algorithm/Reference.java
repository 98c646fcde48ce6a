package gpubench.pack.algorithm;

import static java.util.Objects.requireNonNull;

import gpubench.system.error.BadInputException;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The CPU's implementation of a hash, by which a device's results are judged. It needs no dataset,
 * because it computes each item that it reads. Headers and hashes are hex.
 */
public interface Reference extends AutoCloseable {
  /** Thrown if a pack's own reference program cannot start, or ends before its first answer. */
  final class Missing extends BadInputException {
    public Missing(String message) {
      super(message);
    }
  }

  /** The number of nonces in a warp. Most kernels' launches start at a multiple of it. */
  int WARP = 32;

  int ITEM_WORDS = 16;

  /** Returns the pack's cache table, which is empty for a hash that has none. */
  default IntBuffer cache() {
    return IntBuffer.allocate(0);
  }

  /** Returns the dataset's item at that unsigned index. */
  default int[] item(int index) {
    throw new UnsupportedOperationException("the hash has no dataset");
  }

  /** Returns the hashes of nonces within one warp, each followed by any mix digest. */
  List<String> hashes(String header, long firstNonce, int count, int datasetMib);

  /** Returns how many neighbouring nonces cost no more to hash than one of them. */
  default int hashedTogether() {
    return 1;
  }

  /** Returns the hashes of any nonces, in their order, and uses every core. */
  default List<String> hashesOf(String header, List<Long> nonces, int datasetMib) {
    int together = hashedTogether();
    List<Long> firsts = nonces.stream().map(nonce -> nonce & -together).distinct().toList();
    Map<Long, List<String>> byFirst = new ConcurrentHashMap<>();
    firsts.parallelStream()
        .forEach(first -> byFirst.put(first, hashes(header, first, together, datasetMib)));
    List<String> hashes = new ArrayList<>();
    for (long nonce : nonces) {
      hashes.add(
          requireNonNull(byFirst.get(nonce & -together)).get((int) (nonce & (together - 1))));
    }
    return hashes;
  }

  /** Estimates its hashes in a second. Only a reference too slow for the usual samples needs to. */
  default int hashesPerSecond(int datasetMib) {
    return Integer.MAX_VALUE;
  }

  @Override
  default void close() {}
}
