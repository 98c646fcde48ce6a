package gpubench.family.ethash;

import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Reference;
import java.util.List;
import java.util.Map;

/** An algorithm over Ethash's kind of cache and dataset. */
public interface PagedAlgorithm extends BuiltInAlgorithm {

  Cache cache();

  /** The cache rows that go into one item. */
  int parents();

  @Override
  default int maxDatasetMib() {
    return Epoch.MAX_DATASET_MIB;
  }

  @Override
  default long datasetBytes(int mib) {
    return (long) Epoch.pages(mib) * Epoch.PAGE_BYTES;
  }

  @Override
  default long cacheBytes() {
    return (long) cache().rows() * Reference.ITEM_WORDS * Integer.BYTES;
  }

  @Override
  default Object datasetKey() {
    return List.of(cache(), parents(), datasetMib());
  }

  @Override
  default int hashBytes() {
    return 32;
  }

  @Override
  default Map<String, String> generatedSource() {
    return Map.of("algorithm.h", algorithmHeader());
  }

  /** What item.h and the hash kernels need to know of the algorithm. */
  default String algorithmHeader() {
    return String.format(
        "// From pack.json's family.\n\n#define PARENTS %s\n#define READ_BYTES %s\n",
        parents(), reads().bytes());
  }
}
