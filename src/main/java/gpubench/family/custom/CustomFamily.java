package gpubench.family.custom;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Failure;
import gpubench.device.Lane;
import gpubench.hash.Reference;
import gpubench.hash.Sha256;
import gpubench.pack.Choices;
import gpubench.pack.Design;
import gpubench.pack.Families;
import gpubench.pack.Family;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Vectors;
import gpubench.pack.VectorsReader;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Recipe;
import gpubench.text.Text;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user's own kernel, driven as its manifest says. docs/custom.md describes the fields. */
public final class CustomFamily implements Family {
  static final int MAX_DATASET_MIB = 1 << 18;

  private static final List<String> FIELDS =
      Stream.of(
              COMMON_FIELDS,
              List.of("reference", "dataset_mib", "nonce_bits", "reads", "cuda", "opencl"),
              LaneFields.NAMES)
          .flatMap(List::stream)
          .toList();

  @Override
  public String name() {
    return "custom";
  }

  @Override
  public Design read(Field manifest, PackContents contents) {
    HashDescription described = described(manifest.allowing(FIELDS), contents);
    Algorithm reference = described.reference();
    Map<Lane.Name, Recipe> recipes = new EnumMap<>(Lane.Name.class);
    Map<Lane.Name, LaneBuild> builds = new EnumMap<>(Lane.Name.class);
    for (Lane.Name lane : Lane.Name.values()) {
      manifest
          .find(Text.word(lane))
          .map(own -> new LaneFields(lane, own, manifest))
          .ifPresent(
              fields -> {
                recipes.put(lane, new RecipeReader(fields, described, contents).recipe());
                builds.put(lane, new LaneBuild(fields, contents));
              });
    }
    if (recipes.isEmpty()) {
      throw Failure.BAD_INPUT.error(
          manifest.file()
              + " has neither a field cuda nor a field opencl. Add one for each lane that the"
              + " kernel runs on; {} will do.");
    }
    for (String name : LaneFields.NAMES) {
      if (manifest.has(name)
          && recipes.keySet().stream().allMatch(lane -> manifest.get(Text.word(lane)).has(name))) {
        throw Failure.BAD_INPUT.error(
            manifest.get(name).origin()
                + " has no effect, since every lane has its own. Remove it.");
      }
    }
    int most = reference == null ? MAX_DATASET_MIB : reference.maxDatasetMib();
    int largestMib =
        Collections.min(
            recipes.entrySet().stream()
                .map(
                    lane ->
                        new SizeLimit(
                                described,
                                lane.getValue(),
                                requireNonNull(builds.get(lane.getKey())).shape)
                            .largestMib(most))
                .toList());
    Algorithm.Reads reads =
        manifest
            .find("reads")
            .map(field -> reads(field, described))
            .orElse(reference == null ? null : reference.reads());
    return new Design(
        summary(described, recipes.keySet()),
        reference,
        described.datasetMib(),
        largestMib,
        described.nonceBits(),
        reads,
        described.vectors(),
        builds.values().stream().map(build -> build.shape).toList(),
        recipes,
        (title, role, shape) ->
            requireNonNull(builds.get(shape.requires().lane())).source(title, role, shape));
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(new Parameter("--dataset-mib", "N", "the dataset's size (64)"));
  }

  @Override
  public Map<String, String> newFiles(ObjectNode manifest, Choices choices) {
    return Starter.files(
        manifest,
        choices.get("--dataset-mib").map(mib -> mib.integer(1, Starter.MAX_DATASET_MIB)).orElse(64),
        choices.header(this));
  }

  private static HashDescription described(Field manifest, PackContents contents) {
    Algorithm reference = manifest.find("reference").map(Families::algorithm).orElse(null);
    int mib =
        manifest
            .find("dataset_mib")
            .map(
                field ->
                    field.integer(
                        1, reference == null ? MAX_DATASET_MIB : reference.maxDatasetMib()))
            .orElse(reference == null ? 0 : reference.datasetMib());
    manifest
        .find("nonce_bits")
        .ifPresent(
            field ->
                field.require(
                    field.integer(Integer.SIZE, Long.SIZE) % Integer.SIZE == 0, "32 or 64"));
    int bits =
        manifest
            .find("nonce_bits")
            .map(field -> field.integer(Integer.SIZE, Long.SIZE))
            .orElse(Long.SIZE);
    if (reference != null && !manifest.has("vectors")) {
      return new HashDescription(
          reference,
          mib,
          bits,
          Vectors.toBeComputed(
              HexFormat.of().formatHex(Sha256.of("custom vectors")),
              mib,
              Vectors.lastNonce(bits) - Reference.WARP));
    }
    Field file = manifest.get("vectors");
    HashDescription described =
        new HashDescription(
            reference, mib, bits, VectorsReader.anyCases(contents.json(file), mib, bits));
    file.require(
        !described.vectors().at(mib).isEmpty(),
        "a file with at least one vector at the pack's own dataset size, where it is gated");
    file.require(
        mib > 0 || described.vectors().at(0).equals(described.vectors().warps()),
        "a file with no dataset_mib, since the pack has none");
    if (reference != null) {
      file.require(
          described.vectors().headerBytes() == Algorithm.HEADER_BYTES
              && described
                  .hashLengths()
                  .contains(
                      described.vectors().warps().getFirst().hashes().getFirst().length() / 2),
          String.format(
              "a file with the reference's headers of %s bytes and hashes of %s",
              Algorithm.HEADER_BYTES, reference.hashBytes()));
      file.require(
          described.vectors().warps().stream()
              .allMatch(warp -> warp.datasetMib() <= reference.maxDatasetMib()),
          "a file with no size above " + reference.maxDatasetMib() + " MiB");
    }
    return described;
  }

  private static Algorithm.Reads reads(Field field, HashDescription described) {
    field
        .allowing("per_hash", "bytes")
        .require(described.datasetMib() > 0, "left out of a pack with no dataset_mib");
    int bytes = field.get("bytes").integer(4, 256);
    field.get("bytes").require(Integer.bitCount(bytes) == 1, "a power of two");
    return new Algorithm.Reads(field.get("per_hash").integer(1, Integer.MAX_VALUE), bytes);
  }

  private static String summary(HashDescription described, Set<Lane.Name> lanes) {
    return "custom, for "
        + lanes.stream().map(Text::word).collect(Collectors.joining(" and "))
        + (described.datasetMib() == 0
            ? ", no dataset"
            : ", dataset " + described.datasetMib() + " MiB")
        + (described.reference() == null
            ? ", no reference"
            : "; its reference is " + described.reference().summary());
  }
}
