package gpubench.family.warpmix;

import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;
import gpubench.system.Sha256;
import gpubench.system.Words;
import gpubench.text.Text;
import java.util.Map;

/** What fixes one warpmix hash. {@code cacheMib} is 0 for a closed-form dataset. */
record Parameters(
    DatasetKind datasetKind, String datasetSeed, String programSeed, int cacheMib, int datasetMib)
    implements BuiltInAlgorithm {
  static final int MAX_CACHE_MIB = 1024;
  static final int MAX_DATASET_MIB = 16383;

  /** Whether dataset words come from a cache or from a formula. */
  enum DatasetKind {
    MEMORY_HARD,
    CLOSED_FORM
  }

  @Override
  public String summary() {
    return String.format(
        "warpmix, %s%s, dataset %s MiB",
        Text.word(datasetKind), hasCache() ? ", cache " + cacheMib + " MiB" : "", datasetMib);
  }

  @Override
  public int maxDatasetMib() {
    return MAX_DATASET_MIB;
  }

  @Override
  public long cacheBytes() {
    return (long) cacheMib << 20;
  }

  @Override
  public int hashBytes() {
    return Long.BYTES;
  }

  @Override
  public int mixBytes() {
    return 0;
  }

  @Override
  public Reads reads() {
    return new Reads(128, Integer.BYTES);
  }

  @Override
  public Reference newReference() {
    return new WarpmixReference(this);
  }

  @Override
  public Recipe recipe() {
    return WarpmixRecipe.of(this);
  }

  @Override
  public Map<String, String> generatedSource() {
    return GeneratedSource.files(this);
  }

  @Override
  public String identity() {
    return "warpmix "
        + Text.word(datasetKind)
        + " "
        + cacheMib
        + " "
        + datasetSeed.length()
        + " "
        + datasetSeed
        + programSeed;
  }

  @Override
  public Object datasetKey() {
    return new Parameters(datasetKind, datasetSeed, "", cacheMib, datasetMib);
  }

  @Override
  public Reference referenceBeside(Reference other) {
    return ((WarpmixReference) other).withProgram(programSeed);
  }

  @Override
  public int programs() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Map<String, Object> programAfter(int places) {
    return Map.of("program_seed", programSeed + "+" + places);
  }

  boolean hasCache() {
    return datasetKind == DatasetKind.MEMORY_HARD;
  }

  int cacheLines() {
    return cacheMib * 16384;
  }

  int[] key() {
    return Words.of(Sha256.of("warpmix/1/dataset/" + datasetSeed));
  }
}
