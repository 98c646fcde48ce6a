package gpubench.family.custom;

import static gpubench.pack.PackSpec.GENERATOR;
import static gpubench.pack.PackSpec.REFERENCE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Lane;
import gpubench.pack.Family;
import gpubench.pack.Field;
import gpubench.pack.NewPackRequest;
import gpubench.pack.OtherParameters;
import gpubench.pack.PackContents;
import gpubench.pack.PackSpec;
import gpubench.pack.Packs;
import gpubench.pack.Parameter;
import gpubench.pack.Revision;
import gpubench.pack.Vectors;
import gpubench.pack.VectorsWriter;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Recipe;
import gpubench.system.Words;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The family of packs that run the user's own kernels. The manifest says what the user's host code
 * would have done, and docs/custom.md describes its fields.
 *
 * <p>{@link CustomHash} reads which hash the pack computes. A {@link LaneReader} for each of CUDA
 * and OpenCL then turns the rest into the same kind of {@link Recipe} that a built-in family has.
 */
public final class CustomFamily implements Family {
  private static final String PARAMETERS = "parameters";
  private static final String DATASET_MIB = "dataset_mib";
  private static final Parameter<Integer> STARTER_MIB =
      Parameter.mebibytes(DATASET_MIB, "the dataset's size", 16383).byDefault(64);
  private static final List<Integer> SWEEP_MIB = List.of(64, 128, 256, 512, 1024);
  private static final int STARTER_READS = 64;

  @Override
  public String name() {
    return "custom";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(STARTER_MIB);
  }

  /** Returns a small working pack for the user to edit. */
  @Override
  public Map<String, String> newFiles(ObjectNode manifest, NewPackRequest request) {
    int datasetMib = request.valuesFor(this).get(STARTER_MIB);
    String header = request.header(this, Algorithm.HEADER_BYTES);
    Vectors own = Vectors.toBeComputed(header, datasetMib, Vectors.lastNonce(Long.SIZE));
    List<Vectors.Warp> warps = new ArrayList<>(own.computedBy(CustomFamily::starterHashes).warps());
    for (int mib : SWEEP_MIB) {
      if (mib != datasetMib) {
        warps.add(new Vectors.Warp(header, mib, 1L << 40, starterHashes(header, 1L << 40, 4, mib)));
      }
    }
    // The template is edited as text, because its layout is easier to read than a JSON printer's.
    String text =
        Packs.builtInSource("custom/starter.json")
            .replace("\"dataset_mib\": 64", "\"dataset_mib\": " + datasetMib)
            .replace("\"starter\"", manifest.path("name").toString());
    return Map.ofEntries(
        Map.entry(Packs.MANIFEST, text),
        Map.entry("vectors.json", VectorsWriter.text("cases", header, warps, datasetMib, 0)),
        Map.entry("kernel.c", Packs.builtInSource("custom/starter.c")),
        Map.entry("pack.schema.json", ManifestSchema.TEXT));
  }

  /** Repeats starter.c's toy hash, so that vectors do not come from the kernel that they check. */
  private static List<String> starterHashes(String header, long firstNonce, int count, int mib) {
    int[] words = Words.ofHex(header);
    List<String> hashes = new ArrayList<>();
    for (int n = 0; n < count; n++) {
      int a = (int) (firstNonce + n);
      int b = (int) ((firstNonce + n) >>> 32);
      for (int i = 0; i < STARTER_READS; i++) {
        a = Words.scramble(a + words[i % words.length]) ^ b;
        b += Words.scramble(Words.scramble(Words.mulhi(a, mib << 18)) + 1) ^ a;
      }
      hashes.add(Text.hex(((long) b << 32) | Integer.toUnsignedLong(a)));
    }
    return hashes;
  }

  @Override
  public PackSpec read(Field manifest, PackContents contents) {
    CustomHash hash = new CustomHash(ManifestSchema.checkFields(manifest, ""), contents);
    Map<String, List<String>> commands = new TreeMap<>();
    if (hash.reference instanceof CommandAlgorithm own) {
      commands.put(REFERENCE, own.command().words());
    }
    if (manifest.has(GENERATOR)) {
      UserCommand generator = generator(manifest, contents.location());
      UserCommand.addFiles(manifest.get(GENERATOR), contents);
      contents.supply(generatedFile(manifest), () -> generator.output(hash.datasetMib));
      commands.put(GENERATOR, generator.words());
    }
    Map<Lane.Name, LaneReader> lanes = new EnumMap<>(Lane.Name.class);
    Map<Lane.Name, Recipe> recipes = new EnumMap<>(Lane.Name.class);
    for (Lane.Name lane : Lane.Name.values()) {
      if (manifest.has(Text.word(lane))) {
        LaneReader reader = new LaneReader(lane, manifest, hash, contents);
        lanes.put(lane, reader);
        recipes.put(lane, reader.recipe);
      }
    }
    List<String> laneNames = lanes.keySet().stream().map(Text::word).toList();
    requireALaneForEachField(manifest, laneNames);
    return new PackSpec(
        "custom, for " + String.join(" and ", laneNames) + ", " + hash.summary(),
        hash.reference,
        hash.datasetMib,
        lanes.values().stream().mapToInt(lane -> lane.largestMib).min().orElseThrow(),
        hash.nonceBits,
        hash.reads,
        hash.vectors,
        lanes.values().stream().map(lane -> lane.shape).toList(),
        recipes,
        (title, _, kernel, shape, mib) ->
            requireNonNull(lanes.get(shape.requires().lane())).source(title, kernel, shape, mib),
        commands);
  }

  private static void requireALaneForEachField(Field manifest, List<String> lanes) {
    if (lanes.isEmpty()) {
      throw new BadInputException(
          "%s has neither a field cuda nor a field opencl. Add one for each lane that the kernel"
              + " runs on; {} will do.",
          manifest.file());
    }
    for (String name : manifest.members().keySet()) {
      if (lanes.stream().allMatch(lane -> manifest.get(lane).has(name))) {
        throw manifest.get(name).error("has no effect, since every lane has its own. Remove it.");
      }
    }
  }

  /** A reference makes the dataset's size settable, and a built-in one its parameters too. */
  @Override
  public List<String> settable(Field manifest) {
    Set<String> names = new LinkedHashSet<>(manifest.membersOf(PARAMETERS).keySet());
    if (manifest.has(REFERENCE) && manifest.has(DATASET_MIB)) {
      names.add(DATASET_MIB);
    }
    if (manifest.has(REFERENCE) && manifest.get(REFERENCE).has("family")) {
      names.addAll(manifest.get(REFERENCE).without("family").members().keySet());
    }
    return List.copyOf(names);
  }

  @Override
  public void revise(Revision draft, Map<String, Setting> values) {
    values.forEach((name, value) -> set(draft.json(), name, value));
    Field manifest = draft.manifest();
    if (!OtherParameters.takeVectors(draft) && manifest.has(REFERENCE)) {
      // The stored hashes belong to the old values, so the reference must supply new ones.
      String file = VectorsWriter.fileOf(manifest);
      draft.json().put("vectors", file);
      draft.put(file, Json.pretty(Map.of("header", draft.original().vectors().header())));
    }
    if (manifest.has(GENERATOR)) {
      UserCommand generator = generator(manifest, draft.location());
      int datasetMib = CustomHash.datasetMib(manifest);
      draft.generate(() -> Map.of(generatedFile(manifest), generator.output(datasetMib)));
    }
  }

  /** Writes a value into every place of the manifest that has a parameter of that name. */
  private static void set(ObjectNode manifest, String name, Setting value) {
    JsonNode reference = manifest.path(REFERENCE);
    boolean ofTheReference = reference.has("family") && reference.has(name);
    if (ofTheReference
        && reference.get(name).isTextual()
        && !CustomHash.isPlaceholder(reference.get(name))) {
      manifest.withObjectProperty(REFERENCE).put(name, value.text());
      return;
    }
    if (!value.text().strip().matches("-?\\d{1,18}")) {
      throw value.invalid("a whole number of up to 18 digits");
    }
    long number = Long.parseLong(value.text().strip());
    if (ofTheReference) {
      manifest.withObjectProperty(REFERENCE).put(name, number);
    }
    if (manifest.path(PARAMETERS).has(name)) {
      manifest.withObjectProperty(PARAMETERS).put(name, number);
    } else if (name.equals(DATASET_MIB)) {
      manifest.put(name, number);
    }
  }

  private static UserCommand generator(Field manifest, URI folder) {
    Field field = ManifestSchema.checkFields(manifest.get(GENERATOR), "/properties/generator");
    Map<String, Long> parameters = CustomHash.parameters(manifest);
    if (parameters.containsKey(PackSpec.PROGRAM) && !manifest.has(REFERENCE)) {
      throw field.error("needs a reference to check each program by. Add the field reference.");
    }
    return UserCommand.read(field, folder, parameters);
  }

  private static String generatedFile(Field manifest) {
    return PackContents.fileName(manifest.get(GENERATOR).get("file"));
  }
}
