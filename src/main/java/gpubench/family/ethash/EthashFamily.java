package gpubench.family.ethash;

import java.util.List;

/** Ethereum's former proof of work. */
public final class EthashFamily extends EpochFamily {
  public EthashFamily() {
    super(Ethash.EPOCH_BLOCKS);
  }

  @Override
  public String name() {
    return "ethash";
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("ethash", "common");
  }

  @Override
  protected EpochAlgorithm at(int block, int datasetMib) {
    return new Ethash(block, datasetMib);
  }
}
