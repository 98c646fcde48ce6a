package gpubench.recipe;

import gpubench.hash.Reference;
import java.util.Map;
import java.util.Optional;

/** One hash of a built-in family, with its parameters fixed. Equal algorithms give equal hashes. */
public interface Algorithm {
  int HEADER_BYTES = 32;

  /** Each hash makes {@code perHash} dependent reads of {@code bytes} each. */
  record Reads(int perHash, int bytes) {}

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

  /** Returns 0 for a hash with no cache. */
  default long cacheBytes() {
    return 0;
  }

  int hashBytes();

  /** The bytes of the mix digest, which follow the hash's. */
  int mixBytes();

  Reads reads();

  /** Why its hashes at that size should not go by the algorithm's name. */
  default Optional<String> caveat(int mib) {
    return Optional.empty();
  }

  /** Builds the cache, which can take seconds. */
  Reference newReference();

  /** How its family's own kernels are driven. */
  Recipe recipe();

  /** The kernel files that depend on the parameters, by name. */
  Map<String, String> generatedSource();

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

  /** How many programs there are over its dataset: 1 where the family has no generator. */
  default int programs() {
    return 1;
  }

  /** The manifest's parameters that change for a later one of those programs. */
  default Map<String, Object> programAfter(int places) {
    return Map.of();
  }
}
