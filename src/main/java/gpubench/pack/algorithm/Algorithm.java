package gpubench.pack.algorithm;

import java.util.Optional;

/**
 * A hash function with its parameters fixed, such as Ethash at block 30,000. It knows the sizes of
 * its tables and makes the CPU {@link Reference} that a device is judged by. Equal algorithms give
 * equal hashes. A custom pack that names no reference has no algorithm.
 */
public interface Algorithm {
  /** The length of most families' headers. */
  int HEADER_BYTES = 32;

  /**
   * The memory traffic of one hash: {@code perHash} accesses of {@code bytes} each, to the dataset
   * or to the hash's own memory. A write counts like a read. {@code perHash} has a fraction only
   * where the hash's blocks are wider than the probe can read.
   */
  record Reads(double perHash, int bytes) {
    /** The most bytes that the probe reads at once. */
    public static final int WIDEST = 1024;

    public long bytesPerHash() {
      return Math.round(perHash * bytes);
    }
  }

  /** Names the family and the parameters in a few words. */
  String summary();

  /** Returns the size at which it is defined, or 0 if it has no dataset. */
  default int datasetMib() {
    return 0;
  }

  default int maxDatasetMib() {
    return 0;
  }

  /** Returns the exact bytes at that size, which a family may round, as to a prime count. */
  default long datasetBytes(int mib) {
    return (long) mib << 20;
  }

  /** Says why the hash cannot be computed at a size that is within its limit, if it cannot. */
  default Optional<String> objectionTo(int mib) {
    return Optional.empty();
  }

  /** Returns the nearest size at which it can be computed. */
  default int sizeNear(int mib) {
    return mib;
  }

  /** Returns the size of the pack's cache table, or 0 if it has none. */
  default long cacheBytes() {
    return 0;
  }

  default int headerBytes() {
    return HEADER_BYTES;
  }

  default int hashBytes() {
    return 32;
  }

  /** Returns the bytes of the mix digest, which follows the hash. */
  default int mixBytes() {
    return 0;
  }

  /** Says how its hashes at that size differ from those of the published algorithm, if they do. */
  default Optional<String> caveat(int mib) {
    return Optional.empty();
  }

  /** Names the code that the reference runs, for the report of its speed. */
  default String referenceName() {
    return "gpubench's Java" + (cacheBytes() > 0 ? ", from the cache" : "");
  }

  /** Makes the reference. That builds the cache table, which can take seconds. */
  Reference newReference();

  /**
   * Names the hash apart from its dataset's size. Stored runs hold a digest of this, so it must
   * never change.
   */
  String identity();

  /** Returns a key that is equal for algorithms with the same cache table and dataset. */
  default Object datasetKey() {
    return this;
  }

  /** Makes a reference that shares the cache table of one with the same {@link #datasetKey}. */
  default Reference referenceBeside(Reference other) {
    return newReference();
  }
}
