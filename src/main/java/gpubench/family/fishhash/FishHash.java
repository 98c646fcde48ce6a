package gpubench.family.fishhash;

import gpubench.family.ethash.Cache;
import gpubench.family.ethash.Epoch;
import gpubench.family.ethash.PagedAlgorithm;
import gpubench.family.ethash.PagedRecipe;
import gpubench.pack.recipe.Recipe;
import java.util.Optional;

/** FishHash with a dataset of that size. */
record FishHash(int datasetMib) implements PagedAlgorithm {
  static final int PROPER_MIB = 4608;
  static final int STEPS = 32;

  @Override
  public String summary() {
    return String.format(
        "fishhash, cache %s MiB, dataset %s MiB%s",
        Math.ceilDiv(cacheBytes(), 1 << 20),
        datasetMib,
        caveat(datasetMib).isPresent() ? " (resized)" : "");
  }

  @Override
  public Optional<String> caveat(int mib) {
    return Optional.of("not FishHash proper, whose dataset has " + PROPER_MIB + " MiB")
        .filter(_ -> mib != PROPER_MIB);
  }

  @Override
  public String identity() {
    return "fishhash";
  }

  @Override
  public Cache cache() {
    return new Cache("eb0163aef2ab1c5a66310c1c14d60f4255a9b39b0edf26539844f117ad672119", 1179641);
  }

  @Override
  public int parents() {
    return 512;
  }

  @Override
  public int headerBytes() {
    return 172;
  }

  @Override
  public int mixBytes() {
    return 0;
  }

  @Override
  public Reads reads() {
    return new Reads(3 * STEPS, Epoch.PAGE_BYTES);
  }

  @Override
  public FishHashReference newReference() {
    return new FishHashReference(this);
  }

  @Override
  public Recipe recipe() {
    return PagedRecipe.of(this, 0);
  }
}
