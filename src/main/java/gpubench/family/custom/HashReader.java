package gpubench.family.custom;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import gpubench.pack.Families;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Vectors;
import gpubench.pack.VectorsReader;
import gpubench.pack.VectorsWriter;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Reference;
import gpubench.text.Json;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what a pack's lanes share: its parameters, reference, size and vectors. */
final class HashReader {

  private HashReader() {}

  static HashDescription read(Field manifest, PackContents contents) {
    Map<String, Long> parameters = ParameterReader.read(manifest);
    Optional<Field> command = manifest.find("reference").filter(field -> field.has("command"));
    BuiltInAlgorithm builtIn = builtIn(manifest).orElse(null);
    int mib = datasetMib(manifest);
    int bits = manifest.find("nonce_bits").map(HashReader::nonceBits).orElse(Long.SIZE);
    Optional<Field> file =
        manifest.has("vectors") || !manifest.has("reference")
            ? Optional.of(contents.json(manifest.get("vectors")))
            : command
                .filter(_ -> contents.exists(VectorsWriter.USUAL_FILE))
                .map(_ -> contents.json(VectorsWriter.USUAL_FILE));
    Vectors vectors =
        file.filter(json -> !manifest.has("reference") || json.has("cases") || json.has("warps"))
            .map(json -> VectorsReader.anyCases(json, mib, bits))
            .orElseGet(
                () ->
                    Vectors.toBeComputed(
                        file.flatMap(VectorsReader::headerAlone)
                            .orElseGet(
                                () ->
                                    Vectors.usualHeader(
                                        builtIn == null
                                            ? Algorithm.HEADER_BYTES
                                            : builtIn.headerBytes())),
                        mib,
                        Vectors.lastNonce(bits) - Reference.WARP));
    Algorithm reference =
        command
            .<Algorithm>map(field -> ownReference(field, manifest, contents, vectors, mib))
            .orElse(builtIn);
    HashDescription described = new HashDescription(reference, mib, bits, vectors, parameters);
    if (file.isPresent()) {
      requireSuitable(
          manifest
              .find("vectors")
              .orElseGet(
                  () ->
                      new Field(
                          manifest.file(), "vectors", TextNode.valueOf(VectorsWriter.USUAL_FILE))),
          described);
    }
    return described;
  }

  /** Returns the name of the file that holds the pack's vectors, or would hold them. */
  static String vectorsFile(Field manifest) {
    return manifest.find("vectors").map(PackContents::fileName).orElse(VectorsWriter.USUAL_FILE);
  }

  static int datasetMib(Field manifest) {
    Optional<BuiltInAlgorithm> builtIn = builtIn(manifest);
    return manifest
        .find("dataset_mib")
        .map(
            field ->
                ValueReader.ofParameters(ParameterReader.read(manifest))
                    .number(
                        field,
                        1,
                        builtIn.map(Algorithm::maxDatasetMib).orElse(CustomFamily.MAX_DATASET_MIB)))
        .orElse(
            builtIn
                .filter(hash -> hash.recipe().memory() == MemoryKind.SHARED_DATASET)
                .map(Algorithm::datasetMib)
                .orElse(0));
  }

  /**
   * A number of the family's may follow the pack's parameters, as a block must follow a generator's
   * program.
   */
  private static Optional<BuiltInAlgorithm> builtIn(Field manifest) {
    return manifest
        .find("reference")
        .filter(field -> !field.has("command"))
        .map(
            field -> {
              ObjectNode resolved = Json.object();
              field
                  .members()
                  .forEach(
                      (name, value) ->
                          resolved.set(
                              name,
                              ParameterReader.isPlaceholder(value.node())
                                  ? resolved.numberNode(
                                      new BigInteger(
                                          KernelBuild.expanded(
                                              value,
                                              ValueReader.ofParameters(
                                                  ParameterReader.read(manifest)))))
                                  : value.node()));
              return Families.algorithm(new Field(field.file(), field.path(), resolved));
            });
  }

  private static int nonceBits(Field field) {
    int bits = field.integer(Integer.SIZE, Long.SIZE);
    field.require(bits % Integer.SIZE == 0, "32 or 64");
    return bits;
  }

  private static CommandAlgorithm ownReference(
      Field field, Field manifest, PackContents contents, Vectors vectors, int mib) {
    Map<String, Long> parameters = ParameterReader.read(manifest);
    UserCommand command =
        UserCommand.read(
            field.allowing("command", "files", "seconds"), contents.location(), parameters);
    // Without vectors, only the kernels' results say how long a hash is.
    List<Field> owners =
        Stream.concat(
                Stream.of("cuda", "opencl").flatMap(lane -> manifest.find(lane).stream()),
                Stream.of(manifest))
            .toList();
    Optional<Integer> exact =
        vectors.lackHashes()
            ? owners.stream()
                .flatMap(owner -> owner.find("digest").stream())
                .findFirst()
                .map(
                    digest ->
                        ValueReader.ofParameters(parameters)
                            .number(digest.get("bytes"), 1, VectorsReader.MAX_HASH_BYTES))
            : Optional.of(vectors.warps().getFirst().hashes().getFirst().length() / 2);
    int hashBytes =
        exact.orElseGet(
            () ->
                owners.stream()
                        .flatMap(owner -> owner.find("found").stream())
                        .mapToInt(ResultLayoutReader::targetBits)
                        .max()
                        .orElse(0)
                    / Byte.SIZE);
    return new CommandAlgorithm(
        command,
        UserCommand.files(field, contents),
        vectors.header(),
        mib,
        hashBytes,
        exact.isPresent());
  }

  private static void requireSuitable(Field file, HashDescription described) {
    Vectors vectors = described.vectors();
    int mib = described.datasetMib();
    file.require(
        !vectors.at(mib).isEmpty(),
        "a file with at least one vector at the pack's own dataset size, where it is gated");
    file.require(
        mib > 0 || vectors.at(0).equals(vectors.warps()),
        "a file with no dataset_mib, since the pack has none");
    if (described.reference() instanceof BuiltInAlgorithm reference) {
      file.require(
          vectors.headerBytes() == reference.headerBytes()
              && described.hashLengths().containsAll(vectors.answerLengths()),
          String.format(
              "a file with the reference's headers of %s bytes and hashes of %s%s",
              reference.headerBytes(),
              reference.hashBytes(),
              vectors.mixAt() == 0
                  ? ""
                  : reference.mixBytes() == 0
                      ? ", and with no mix digests"
                      : ", and mix digests of " + reference.mixBytes()));
      file.require(
          vectors.warps().stream().allMatch(warp -> warp.datasetMib() <= reference.maxDatasetMib()),
          "a file with no size above " + reference.maxDatasetMib() + " MiB");
    }
  }
}
