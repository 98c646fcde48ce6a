package gpubench.family.autolykos2;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.text.Json;
import java.util.List;

/** Ergo's proof of work. A table size of the pack's own is for trials. */
public final class AutolykosFamily extends BuiltInFamily {
  @Override
  public String name() {
    return "autolykos2";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        new Parameter("--block", "N", "the block's height (0)"),
        new Parameter("--dataset-mib", "N", "the table's size (the block's)"));
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("autolykos2", "common");
  }

  @Override
  protected BuiltInAlgorithm algorithm(Field parameters) {
    int block =
        parameters.allowing("block", "dataset_mib").get("block").integer(0, Integer.MAX_VALUE);
    return new Autolykos(
        block,
        parameters
            .find("dataset_mib")
            .map(mib -> mib.integer(1, Autolykos.MAX_MIB))
            .orElse(Autolykos.properMib(block)));
  }

  @Override
  protected ObjectNode chosen(Choices choices) {
    ObjectNode parameters =
        Json.object().put("block", choices.integer("--block", 0, Integer.MAX_VALUE, 0));
    choices
        .get("--dataset-mib")
        .ifPresent(mib -> parameters.put("dataset_mib", mib.integer(1, Autolykos.MAX_MIB)));
    return parameters;
  }
}
