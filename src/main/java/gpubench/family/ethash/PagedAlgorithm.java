package gpubench.family.ethash;

import gpubench.family.Recipes;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Recipe;
import gpubench.stats.Primes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An algorithm with Ethash's kind of dataset: Ethash, KawPow and FishHash. The host computes a
 * small {@link CacheTable}, and the device derives the dataset from it. The dataset is a prime
 * number of pages, each of two 64-byte items.
 */
public interface PagedAlgorithm extends BuiltInAlgorithm {

  /** Up to this size, the number of an item fits 31 bits. */
  int MAX_DATASET_MIB = 131071;

  int PAGE_BYTES = 128;

  /** Returns the pages for about that size. At an epoch's own size this is Ethash's rule. */
  static int pages(int datasetMib) {
    return (int) Primes.largestUpTo(((long) datasetMib << 20) / PAGE_BYTES);
  }

  CacheTable cache();

  /** Returns how many rows of the cache table go into one dataset item. */
  int parents();

  /** Returns how much of the dataset's start the hash kernels also get in a buffer of its own. */
  default int prefixBytes() {
    return 0;
  }

  @Override
  default int maxDatasetMib() {
    return MAX_DATASET_MIB;
  }

  @Override
  default long datasetBytes(int mib) {
    return (long) pages(mib) * PAGE_BYTES;
  }

  @Override
  default long cacheBytes() {
    return (long) cache().rows() * Reference.ITEM_WORDS * Integer.BYTES;
  }

  @Override
  default Object datasetKey() {
    return List.of(cache(), parents(), datasetMib());
  }

  /** Returns the end of a summary, such as "cache 16 MiB, dataset 1024 MiB". */
  default String sizesInWords() {
    long cacheMib = Math.ceilDiv(cacheBytes(), 1 << 20);
    String resized = caveat(datasetMib()).isPresent() ? " (resized)" : "";
    return "cache " + cacheMib + " MiB, dataset " + datasetMib() + " MiB" + resized;
  }

  @Override
  default Recipe recipe() {
    List<Operand> cacheTable = new ArrayList<>(List.of(Operand.buffer(Recipe.CACHE)));
    cacheTable.addAll(Value.modulus("cache_bytes / 64"));
    return Recipes.forDataset(this, cacheTable, prefixBytes());
  }

  @Override
  default Map<String, String> generatedSource() {
    return Map.of("algorithm.h", algorithmHeader());
  }

  /** Returns the macros that tell the shared kernels which algorithm they compute. */
  default String algorithmHeader() {
    return String.format(
        "// From pack.json's family.\n\n#define PARENTS %s\n#define READ_BYTES %s\n",
        parents(), reads().bytes());
  }
}
