package gpubench.family.kawpow;

import gpubench.family.ethash.EpochAlgorithm;
import gpubench.family.ethash.EpochFamily;
import java.util.List;

/** Ravencoin's proof of work, a variant of ProgPoW. */
public final class KawpowFamily extends EpochFamily {
  public KawpowFamily() {
    super(Kawpow.EPOCH_BLOCKS);
  }

  @Override
  public String name() {
    return "kawpow";
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("kawpow", "ethash", "common");
  }

  @Override
  protected EpochAlgorithm at(int block, int datasetMib) {
    return new Kawpow(block, datasetMib);
  }
}
