package gpubench.pack.recipe;

import java.util.Optional;

/**
 * One hash that has a CPU reference, with its parameters fixed. Equal algorithms give equal hashes.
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

  /** The family and the parameters, in a few words. */
  String summary();

  /** Returns the size at which it is defined, or 0 if it has no dataset. */
  default int datasetMib() {
    return 0;
  }

  default int maxDatasetMib() {
    return 0;
  }

  /** The family's rule for a dataset of about that size. */
  default long datasetBytes(int mib) {
    return (long) mib << 20;
  }

  /** Says why the hash is not defined at a size up to its largest, if so. */
  default Optional<String> objectionTo(int mib) {
    return Optional.empty();
  }

  /** Returns the size that a sweep takes in place of that one. */
  default int sizeNear(int mib) {
    return mib;
  }

  /** Returns 0 for a hash with no cache. */
  default long cacheBytes() {
    return 0;
  }

  default int headerBytes() {
    return HEADER_BYTES;
  }

  int hashBytes();

  /** The bytes of the mix digest, which follow the hash's. */
  int mixBytes();

  /** Why its hashes at that size should not go by the algorithm's name. */
  default Optional<String> caveat(int mib) {
    return Optional.empty();
  }

  /** Names what {@link #newReference} runs, for a reader of its time. */
  default String referenceName() {
    return "gpubench's Java" + (cacheBytes() > 0 ? ", from the cache" : "");
  }

  /** Builds the cache, which can take seconds. */
  Reference newReference();

  /**
   * Names the hash apart from its dataset's size. Stored runs hold a digest of this, so it must
   * never change.
   */
  String identity();

  /** Equal for two algorithms whose caches and datasets are the same. */
  default Object datasetKey() {
    return this;
  }

  /** Makes a reference that shares the cache of one with the same {@link #datasetKey}. */
  default Reference referenceBeside(Reference other) {
    return newReference();
  }
}
