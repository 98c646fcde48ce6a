package gpubench.family.ethash;

import java.util.Locale;
import java.util.Optional;

/** An algorithm whose cache and dataset grow with the epoch. */
public interface EpochAlgorithm extends PagedAlgorithm {
  int READS_PER_HASH = 64;

  /** As it is written in a sentence. */
  String title();

  int block();

  Epoch epoch();

  @Override
  default Cache cache() {
    return epoch().cache();
  }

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
}
