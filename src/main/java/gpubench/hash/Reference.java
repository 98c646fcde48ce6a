package gpubench.hash;

import java.nio.IntBuffer;
import java.util.List;

/** A hash on the CPU, by which a device's results are judged. Headers and hashes are hex. */
public interface Reference {
  /** Nonces in a warp. Every launch starts at a multiple of it. */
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
}
