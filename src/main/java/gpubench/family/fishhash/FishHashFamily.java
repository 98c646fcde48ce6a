package gpubench.family.fishhash;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.family.ethash.Epoch;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.text.Json;
import java.util.List;

/** Iron Fish's proof of work. A dataset size of the pack's own is for trials. */
public final class FishHashFamily extends BuiltInFamily {
  @Override
  public String name() {
    return "fishhash";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(new Parameter("--dataset-mib", "N", "the dataset's size (4608)"));
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("fishhash", "ethash", "common");
  }

  @Override
  protected BuiltInAlgorithm algorithm(Field parameters) {
    return new FishHash(
        parameters
            .allowing("dataset_mib")
            .find("dataset_mib")
            .map(mib -> mib.integer(1, Epoch.MAX_DATASET_MIB))
            .orElse(FishHash.PROPER_MIB));
  }

  @Override
  protected ObjectNode chosen(Choices choices) {
    return Json.object()
        .put(
            "dataset_mib",
            choices.integer("--dataset-mib", 1, Epoch.MAX_DATASET_MIB, FishHash.PROPER_MIB));
  }
}
