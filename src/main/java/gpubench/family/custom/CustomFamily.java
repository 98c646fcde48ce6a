package gpubench.family.custom;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Lane;
import gpubench.pack.Family;
import gpubench.pack.Field;
import gpubench.pack.NewPackRequest;
import gpubench.pack.PackContents;
import gpubench.pack.PackSpec;
import gpubench.pack.Parameter;
import gpubench.pack.Revision;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Recipe;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.net.URI;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user's own kernel, driven as its manifest says. docs/custom.md describes the fields. */
public final class CustomFamily implements Family {
  static final int MAX_DATASET_MIB = 1 << 18;

  private static final List<String> FIELDS =
      Stream.of(
              COMMON_FIELDS,
              List.of(
                  "parameters",
                  "reference",
                  "generator",
                  "dataset_mib",
                  "nonce_bits",
                  "reads",
                  "cuda",
                  "opencl"),
              LaneFields.NAMES)
          .flatMap(List::stream)
          .toList();

  @Override
  public String name() {
    return "custom";
  }

  @Override
  public PackSpec read(Field manifest, PackContents contents) {
    HashDescription described = HashReader.read(manifest.allowing(FIELDS), contents);
    Algorithm reference = described.reference();
    Map<String, List<String>> commands = new TreeMap<>();
    if (reference instanceof CommandAlgorithm own) {
      commands.put(PackSpec.REFERENCE, own.command().words());
    }
    manifest
        .find(PackSpec.GENERATOR)
        .ifPresent(
            field -> {
              UserCommand generator = generator(manifest, contents.location());
              UserCommand.files(field, contents);
              contents.supply(
                  PackContents.fileName(field.get("file")),
                  () -> generator.output(described.datasetMib()));
              commands.put(PackSpec.GENERATOR, generator.words());
            });
    Map<Lane.Name, Recipe> recipes = new EnumMap<>(Lane.Name.class);
    Map<Lane.Name, LaneReader> lanes = new EnumMap<>(Lane.Name.class);
    for (Lane.Name lane : Lane.Name.values()) {
      manifest
          .find(Text.word(lane))
          .ifPresent(
              own ->
                  lanes.put(
                      lane,
                      new LaneReader(new LaneFields(lane, own, manifest), described, contents)));
    }
    lanes.forEach((lane, read) -> recipes.put(lane, read.recipe));
    if (recipes.isEmpty()) {
      throw new BadInputException(
          manifest.file()
              + " has neither a field cuda nor a field opencl. Add one for each lane that the"
              + " kernel runs on; {} will do.");
    }
    for (String name : LaneFields.NAMES) {
      if (manifest.has(name)
          && recipes.keySet().stream().allMatch(lane -> manifest.get(Text.word(lane)).has(name))) {
        throw new BadInputException(
            manifest.get(name).origin()
                + " has no effect, since every lane has its own. Remove it.");
      }
    }
    Algorithm.Reads reads =
        manifest
            .find("reads")
            .map(field -> reads(field, described))
            .orElse(reference instanceof BuiltInAlgorithm builtIn ? builtIn.reads() : null);
    return new PackSpec(
        summary(described, recipes.keySet()),
        reference,
        described.datasetMib(),
        lanes.values().stream().mapToInt(lane -> lane.largestMib).min().orElseThrow(),
        described.nonceBits(),
        reads,
        described.vectors(),
        lanes.values().stream().map(lane -> lane.shape).toList(),
        recipes,
        (title, _, kernel, shape, mib) ->
            requireNonNull(lanes.get(shape.requires().lane())).source(title, kernel, shape, mib),
        commands);
  }

  @Override
  public List<String> settable(Field manifest) {
    return ParameterReader.settable(manifest);
  }

  @Override
  public void revise(Revision draft, Map<String, Setting> values) {
    ParameterReader.revise(draft, values);
    Field manifest = draft.manifest();
    // Stored vectors are those of the old values. With no reference they are all that there is.
    if (manifest.has(PackSpec.REFERENCE)) {
      draft.json().put("vectors", HashReader.vectorsFile(manifest));
      draft.put(
          HashReader.vectorsFile(manifest),
          Json.pretty(Json.object().put("header", draft.original().vectors().header())));
    }
    manifest
        .find(PackSpec.GENERATOR)
        .ifPresent(
            field ->
                draft.generate(
                    () ->
                        Map.of(
                            PackContents.fileName(field.get("file")),
                            generator(manifest, draft.location())
                                .output(HashReader.datasetMib(manifest)))));
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(Starter.DATASET_MIB);
  }

  @Override
  public Map<String, String> newFiles(ObjectNode manifest, NewPackRequest request) {
    return Starter.files(
        manifest,
        request.valuesFor(this).get(Starter.DATASET_MIB),
        request.header(this, Algorithm.HEADER_BYTES));
  }

  private static UserCommand generator(Field manifest, URI folder) {
    Field field = manifest.get(PackSpec.GENERATOR).allowing("command", "file", "files", "seconds");
    Map<String, Long> parameters = ParameterReader.read(manifest);
    if (!parameters.containsKey(PackSpec.PROGRAM)) {
      throw new BadInputException(
          "%s needs the program's number. Add \"%s\": 0 to the field parameters.",
          field.origin(), PackSpec.PROGRAM);
    }
    if (!manifest.has(PackSpec.REFERENCE)) {
      throw new BadInputException(
          "%s needs a reference to check each program by. Add the field reference.",
          field.origin());
    }
    return UserCommand.read(field, folder, parameters);
  }

  private static Algorithm.Reads reads(Field field, HashDescription described) {
    ValueReader constants = described.constants();
    field
        .allowing("per_hash", "bytes")
        .require(described.datasetMib() > 0, "left out of a pack with no dataset_mib");
    int bytes = constants.number(field.get("bytes"), 4, Algorithm.Reads.WIDEST);
    field.get("bytes").require(Integer.bitCount(bytes) == 1, "a power of two");
    return new Algorithm.Reads(
        constants.number(field.get("per_hash"), 1, Integer.MAX_VALUE), bytes);
  }

  private static String summary(HashDescription described, Set<Lane.Name> lanes) {
    return "custom, for "
        + lanes.stream().map(Text::word).collect(Collectors.joining(" and "))
        + (described.datasetMib() == 0
            ? ", no dataset"
            : ", dataset " + described.datasetMib() + " MiB")
        + described.parameters().entrySet().stream()
            .map(each -> ", " + each.getKey() + " " + each.getValue())
            .collect(Collectors.joining())
        + (described.reference() == null
            ? ", no reference"
            : "; its reference is " + described.reference().summary());
  }
}
