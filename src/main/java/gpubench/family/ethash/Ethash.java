package gpubench.family.ethash;

import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;

/** Ethash at one block. */
record Ethash(int block, int datasetMib) implements EpochAlgorithm {
  static final int EPOCH_BLOCKS = 30000;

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
    return new Reads(READS_PER_HASH, Epoch.PAGE_BYTES);
  }

  @Override
  public Reference newReference() {
    return new EthashReference(this);
  }

  @Override
  public Recipe recipe() {
    return PagedRecipe.of(this, 0);
  }
}
