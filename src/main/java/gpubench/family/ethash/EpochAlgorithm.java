package gpubench.family.ethash;

import gpubench.hash.Reference;
import gpubench.recipe.BuiltInAlgorithm;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** An algorithm over Ethash's cache and dataset. */
public interface EpochAlgorithm extends BuiltInAlgorithm {
  int READS_PER_HASH = 64;

  /** As it is written in a sentence. */
  String title();

  int block();

  Epoch epoch();

  /** The cache rows that go into one item. */
  int parents();

  @Override
  default String summary() {
    return String.format(
        "%s, block %s, epoch %s, cache %s MiB, dataset %s MiB%s",
        title().toLowerCase(Locale.ROOT),
        block(),
        epoch().number(),
        Math.ceilDiv(cacheBytes(), 1 << 20),
        datasetMib(),
        caveat(datasetMib()).isPresent() ? " (resized)" : "");
  }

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
    return (long) epoch().cacheRows() * Reference.ITEM_WORDS * Integer.BYTES;
  }

  @Override
  default Object datasetKey() {
    return List.of(epoch(), parents(), datasetMib());
  }

  @Override
  default int hashBytes() {
    return 32;
  }

  @Override
  default int mixBytes() {
    return 32;
  }

  @Override
  default Optional<String> caveat(int mib) {
    return Optional.of(
            String.format(
                "not %s proper, whose dataset has %s MiB at this block",
                title(), epoch().datasetMib()))
        .filter(_ -> mib != epoch().datasetMib());
  }

  /** What dataset.h and the hash kernels need to know of the algorithm. */
  default String algorithmHeader() {
    return String.format(
        "// From pack.json's family.\n\n#define PARENTS %s\n#define READ_BYTES %s\n",
        parents(), reads().bytes());
  }
}
