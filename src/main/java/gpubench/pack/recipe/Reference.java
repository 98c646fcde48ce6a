package gpubench.pack.recipe;

import static java.util.Objects.requireNonNull;

import gpubench.system.error.BadInputException;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A hash on the CPU, by which a device's results are judged. Headers and hashes are hex. */
public interface Reference extends AutoCloseable {
  /** A pack's own reference program that ends, or cannot start, before its first answer. */
  final class Missing extends BadInputException {
    public Missing(String message) {
      super(message);
    }
  }

  /** Nonces in a warp. Most kernels' launches start at a multiple of it. */
  int WARP = 32;

  int ITEM_WORDS = 16;

  /** Returns the cache, which is empty for a hash that has none. */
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
    Map<Long, List<String>> byFirst =
        nonces.stream().map(nonce -> nonce & -together).distinct().toList().parallelStream()
            .collect(
                Collectors.toMap(
                    first -> first, first -> hashes(header, first, together, datasetMib)));
    return nonces.stream()
        .map(
            nonce ->
                requireNonNull(byFirst.get(nonce & -together)).get((int) (nonce & (together - 1))))
        .toList();
  }

  /**
   * Returns about how many hashes it gives in a second, where that may be too few for the usual
   * samples.
   */
  default int hashesPerSecond(int datasetMib) {
    return Integer.MAX_VALUE;
  }

  @Override
  default void close() {}
}
