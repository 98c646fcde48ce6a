package gpubench.hash;

import java.nio.IntBuffer;
import java.util.List;

/**
 * A hash on the CPU, by which everything that a device computes is judged. Headers and hashes are
 * hex.
 */
public interface Reference {
  /** Nonces in a warp. Every launch starts at a multiple of it. */
  int WARP = 32;

  int ITEM_WORDS = 16;

  /** Empty where there is no cache. */
  IntBuffer cache();

  /** One item of the dataset. The index is unsigned. */
  int[] item(int index);

  /**
   * The hashes of {@code count} nonces within one warp, each followed by its mix digest if it has
   * one.
   */
  List<String> hashes(String header, long firstNonce, int count, int datasetMib);
}
