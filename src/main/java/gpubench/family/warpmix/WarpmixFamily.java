package gpubench.family.warpmix;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.List;

/** This project's own hash, which docs/warpmix.md specifies. */
public final class WarpmixFamily extends BuiltInFamily {
  @Override
  public String name() {
    return "warpmix";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        new Parameter(
            "--dataset-seed", "TEXT", "fixes the cache and the dataset (the pack's name)"),
        new Parameter("--program-seed", "TEXT", "fixes the program (the pack's name)"),
        new Parameter("--dataset-kind", "KIND", "memory-hard or closed-form (memory-hard)"),
        new Parameter(
            "--cache-mib", "N", "the size of a memory-hard dataset's cache, 1 to 1024 (256)"),
        new Parameter("--dataset-mib", "N", "the dataset's size (1024)"));
  }

  @Override
  public List<String> builtInPacks() {
    return List.of("genesis-mh", "hourly", "tiny-mh");
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("warpmix", "common");
  }

  @Override
  protected BuiltInAlgorithm algorithm(Field field) {
    field.allowing("dataset_kind", "dataset_seed", "program_seed", "cache_mib", "dataset_mib");
    Parameters.DatasetKind kind = field.get("dataset_kind").constant(Parameters.DatasetKind.class);
    boolean hasCache = kind == Parameters.DatasetKind.MEMORY_HARD;
    if (!hasCache && field.has("cache_mib")) {
      throw new BadInputException(
          field.get("cache_mib").origin()
              + " has no meaning for a closed-form dataset. Remove it.");
    }
    return new Parameters(
        kind,
        field.get("dataset_seed").text(),
        field.get("program_seed").text(),
        hasCache ? field.get("cache_mib").integer(1, Parameters.MAX_CACHE_MIB) : 0,
        field.get("dataset_mib").integer(1, Parameters.MAX_DATASET_MIB));
  }

  @Override
  protected ObjectNode chosen(Choices choices) {
    Parameters.DatasetKind kind =
        choices
            .get("--dataset-kind")
            .map(set -> set.constant(Parameters.DatasetKind.class))
            .orElse(Parameters.DatasetKind.MEMORY_HARD);
    ObjectNode parameters =
        Json.object()
            .put("dataset_kind", Text.word(kind))
            .put(
                "dataset_seed",
                choices.get("--dataset-seed").map(Setting::text).orElse(choices.name()))
            .put(
                "program_seed",
                choices.get("--program-seed").map(Setting::text).orElse(choices.name()));
    if (kind == Parameters.DatasetKind.MEMORY_HARD) {
      parameters.put(
          "cache_mib",
          choices
              .get("--cache-mib")
              .map(set -> set.integer(1, Parameters.MAX_CACHE_MIB))
              .orElse(256));
    } else if (choices.get("--cache-mib").isPresent()) {
      choices
          .warnings()
          .accept(
              choices.originOfFlag().apply("--cache-mib")
                  + " has no effect, since dataset_kind is closed-form, which has no cache. Leave"
                  + " it out, or choose the kind memory-hard.");
    }
    return parameters.put(
        "dataset_mib",
        choices
            .get("--dataset-mib")
            .map(set -> set.integer(1, Parameters.MAX_DATASET_MIB))
            .orElse(1024));
  }
}
