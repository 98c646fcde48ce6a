package gpubench.run.recompile;

import gpubench.pack.Pack;
import gpubench.pack.Programs;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe.Guarantee;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Makes the source for each round of a comparison. Within a round, all compilers get the same. */
final class Rounds {
  // The size is a kernel argument, so a small dataset proves the same binary and is built at once.
  private static final int DATASET_MIB = 16;

  /** {@code generateMs} is null where the pack has no generator. */
  record Round(Pack pack, long salt, @Nullable Double generateMs, Vectors.Warp known) {}

  private final Pack first;
  private final Programs programs;

  Rounds(Pack first) {
    this.first = first;
    programs = new Programs(first);
  }

  int datasetMib() {
    return first.guarantees(Guarantee.SEPARATE_DATASET)
        ? Math.min(DATASET_MIB, first.sizeMib())
        : first.sizeMib();
  }

  /** Rounds are numbered from 0. */
  Round round(int number) {
    long salt = ThreadLocalRandom.current().nextLong();
    if (programs.count() == 1) {
      return new Round(first, salt, null, known(first));
    }
    Programs.Drawn drawn = programs.after(1 + number % (programs.count() - 1));
    return new Round(drawn.pack(), salt, drawn.generateMs(), known(drawn.pack()));
  }

  /** Returns the hashes that the first launch must give. */
  private Vectors.Warp known(Pack pack) {
    Vectors.Warp warp = pack.vectors().at(pack.sizeMib()).getFirst();
    if (warp.datasetMib() == datasetMib() && !warp.hashes().isEmpty()) {
      return warp;
    }
    try (Reference reference = programs.reference(pack.algorithm().orElseThrow())) {
      return new Vectors.Warp(warp.header(), datasetMib(), warp.nonce(), warp.hashes())
          .computedBy(reference);
    }
  }
}
