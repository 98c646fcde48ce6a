package gpubench.family.kawpow;

import gpubench.family.ethash.Epoch;
import gpubench.family.ethash.EpochAlgorithm;
import gpubench.family.ethash.PagedRecipe;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** KawPow at one block. */
record Kawpow(int block, int datasetMib) implements EpochAlgorithm {
  static final int EPOCH_BLOCKS = 7500;
  static final int L1_WORDS = 4096;

  private static final int PERIOD_BLOCKS = 3;

  @Override
  public String title() {
    return "KawPow";
  }

  @Override
  public Epoch epoch() {
    return new Epoch(block / EPOCH_BLOCKS);
  }

  @Override
  public String identity() {
    return "kawpow " + block / PERIOD_BLOCKS;
  }

  @Override
  public int parents() {
    return 512;
  }

  @Override
  public Reads reads() {
    return new Reads(READS_PER_HASH, 256);
  }

  @Override
  public Reference newReference() {
    return new KawpowReference(this);
  }

  @Override
  public Recipe recipe() {
    return PagedRecipe.of(this, L1_WORDS * Integer.BYTES);
  }

  @Override
  public Map<String, String> generatedSource() {
    String program =
        program().stream().map(Operation::source).collect(Collectors.joining(" \\\n  "));
    return Map.of(
        "algorithm.h",
        algorithmHeader(),
        "program.h",
        String.format(
            "// The program of the period that holds pack.json's block. operations.h defines the"
                + " steps.\n\n"
                + "#define PROGRAM \\\n"
                + "  %s\n",
            program));
  }

  @Override
  public int programs() {
    return EPOCH_BLOCKS / PERIOD_BLOCKS;
  }

  // After the epoch's last period comes its first, since the next epoch has another dataset.
  @Override
  public Map<String, Object> programAfter(int places) {
    return Map.of(
        "block", block - block % EPOCH_BLOCKS + (block + PERIOD_BLOCKS * places) % EPOCH_BLOCKS);
  }

  List<Operation> program() {
    return KawpowProgram.generate(block / PERIOD_BLOCKS);
  }
}
