package gpubench.family.ethash;

import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import java.util.Arrays;
import java.util.List;

/** Ethash, Ethereum's former proof of work, at one block. */
public record Ethash(int block, int datasetMib) implements EpochAlgorithm {
  private static final int EPOCH_BLOCKS = 30000;

  /** Declares Ethash's parameters. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<Integer> BLOCK = EpochAlgorithm.blockParameter(EPOCH_BLOCKS);

    public Family() {
      super("ethash", List.of("ethash", "common"), BLOCK, DATASET_MIB);
    }

    @Override
    protected Ethash algorithm(ParameterValues values) {
      int block = values.get(BLOCK);
      int properMib = new Epoch(block / EPOCH_BLOCKS).datasetMib();
      return new Ethash(block, values.get(DATASET_MIB, properMib));
    }
  }

  @Override
  public String title() {
    return "Ethash";
  }

  @Override
  public Epoch epoch() {
    return new Epoch(block / EPOCH_BLOCKS);
  }

  @Override
  public String identity() {
    return "ethash " + epoch().number();
  }

  @Override
  public int parents() {
    return 256;
  }

  @Override
  public Reads reads() {
    return new Reads(READS_PER_HASH, PAGE_BYTES);
  }

  @Override
  public Reference newReference() {
    return new LightReference(this) {
      @Override
      protected int[] hash(int[] headerAndNonce, int pages) {
        int[] seed = Keccak.hash512(headerAndNonce);
        int[] mix = Words.joined(seed, seed);
        for (int i = 0; i < READS_PER_HASH; i++) {
          int[] page = page(fnv1(i ^ seed[0], mix[i % mix.length]), pages);
          Arrays.setAll(mix, k -> fnv1(mix[k], page[k]));
        }
        int[] digest = digest(mix);
        return Words.joined(Keccak.hash256(Words.joined(seed, digest)), digest);
      }
    };
  }
}
