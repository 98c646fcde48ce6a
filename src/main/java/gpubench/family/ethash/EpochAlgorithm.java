package gpubench.family.ethash;

import gpubench.pack.Parameter;
import gpubench.stats.Primes;
import gpubench.system.Words;
import java.util.Locale;
import java.util.Optional;

/** An algorithm whose cache table and dataset grow with each epoch of blocks: Ethash and KawPow. */
public interface EpochAlgorithm extends PagedAlgorithm {
  int READS_PER_HASH = 64;

  /** An epoch, whose number fixes the cache table and the dataset's size. */
  record Epoch(int number) {
    private static final int FIRST_MIB = 1024;
    private static final int MIB_PER_EPOCH = 8;
    private static final int LAST = (MAX_DATASET_MIB - FIRST_MIB) / MIB_PER_EPOCH;

    public int datasetMib() {
      return FIRST_MIB + MIB_PER_EPOCH * number;
    }

    int[] seed() {
      int[] seed = new int[8];
      for (int i = 0; i < number; i++) {
        seed = Keccak.hash256(seed);
      }
      return seed;
    }

    CacheTable cache() {
      return new CacheTable(Words.hex(seed()), (int) Primes.largestUpTo(262144 + 2048L * number));
    }
  }

  /** A dataset of another size than the block's is for trials. */
  Parameter<Integer> DATASET_MIB =
      Parameter.mebibytes("dataset_mib", "the dataset's size", MAX_DATASET_MIB)
          .byDefaultDerived("the block's");

  /** Declares the block's number, for an algorithm whose epochs have that many blocks. */
  static Parameter<Integer> blockParameter(int epochBlocks) {
    int lastBlock = (Epoch.LAST + 1) * epochBlocks - 1;
    return Parameter.number("block", "the block's number", 0, lastBlock).byDefault(0);
  }

  /** Returns the algorithm's name as a sentence has it. */
  String title();

  int block();

  Epoch epoch();

  @Override
  default CacheTable cache() {
    return epoch().cache();
  }

  @Override
  default String summary() {
    String name = title().toLowerCase(Locale.ROOT);
    return name + ", block " + block() + ", epoch " + epoch().number() + ", " + sizesInWords();
  }

  @Override
  default int mixBytes() {
    return 32;
  }

  @Override
  default Optional<String> caveat(int mib) {
    int proper = epoch().datasetMib();
    if (mib == proper) {
      return Optional.empty();
    }
    return Optional.of(
        "not " + title() + " proper, whose dataset has " + proper + " MiB at this block");
  }
}
