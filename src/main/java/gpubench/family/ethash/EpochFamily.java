package gpubench.family.ethash;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.text.Json;
import java.util.List;

/** A family whose one parameter is a block. A dataset size of the pack's own is for trials. */
public abstract class EpochFamily extends BuiltInFamily {
  private final int epochBlocks;

  protected EpochFamily(int epochBlocks) {
    this.epochBlocks = epochBlocks;
  }

  protected abstract EpochAlgorithm at(int block, int datasetMib);

  @Override
  public final List<Parameter> parameters() {
    return List.of(
        new Parameter("--block", "N", "the block's number (0)"),
        new Parameter("--dataset-mib", "N", "the dataset's size (the block's)"));
  }

  @Override
  protected final BuiltInAlgorithm algorithm(Field parameters) {
    int block = parameters.allowing("block", "dataset_mib").get("block").integer(0, lastBlock());
    return at(
        block,
        parameters
            .find("dataset_mib")
            .map(mib -> mib.integer(1, Epoch.MAX_DATASET_MIB))
            .orElse(new Epoch(block / epochBlocks).datasetMib()));
  }

  @Override
  protected final ObjectNode chosen(Choices choices) {
    ObjectNode parameters =
        Json.object().put("block", choices.integer("--block", 0, lastBlock(), 0));
    choices
        .get("--dataset-mib")
        .ifPresent(mib -> parameters.put("dataset_mib", mib.integer(1, Epoch.MAX_DATASET_MIB)));
    return parameters;
  }

  private int lastBlock() {
    return (Epoch.LAST + 1) * epochBlocks - 1;
  }
}
