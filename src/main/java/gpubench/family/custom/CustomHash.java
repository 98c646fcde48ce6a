package gpubench.family.custom;

import static gpubench.pack.PackSpec.REFERENCE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Families;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Vectors;
import gpubench.pack.VectorsReader;
import gpubench.pack.VectorsWriter;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.text.Json;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hash that a custom pack computes, as the top level of its manifest describes it. The CUDA and
 * the OpenCL kernels share all of this.
 */
final class CustomHash {
  static final int MAX_DATASET_MIB = 1 << 18;

  /** Reads expressions that may use the pack's parameters and nothing else. */
  final ValueReader constants;

  /** The size at which the pack is gated, or 0 if it has no dataset. */
  final int datasetMib;

  final int nonceBits;
  final Vectors vectors;
  final @Nullable Algorithm reference;
  final Algorithm.@Nullable Reads reads;

  private final Field manifest;
  private final Map<String, Long> parameters;

  CustomHash(Field manifest, PackContents contents) {
    this.manifest = manifest;
    parameters = parameters(manifest);
    constants = ValueReader.ofParameters(parameters);
    BuiltInAlgorithm builtIn = builtInReference(manifest);
    datasetMib = datasetMib(manifest);
    Field bits = manifest.get("nonce_bits", Long.SIZE);
    nonceBits = bits.integer(Integer.SIZE, Long.SIZE);
    bits.require(nonceBits % Integer.SIZE == 0, "32 or 64");
    boolean hasCommand = manifest.has(REFERENCE) && builtIn == null;
    Field file = null;
    if (manifest.has("vectors") || !manifest.has(REFERENCE)) {
      file = manifest.get("vectors");
    } else if (hasCommand && contents.exists(VectorsWriter.USUAL_FILE)) {
      file = manifest.get("vectors", VectorsWriter.USUAL_FILE);
    }
    vectors = readVectors(file == null ? null : contents.json(file), builtIn);
    reference = hasCommand ? commandReference(contents) : builtIn;
    if (file != null) {
      requireSuitableVectors(file);
    }
    reads = readTraffic(builtIn);
  }

  /** Reads the whole numbers that expressions may use and that --set changes. */
  static Map<String, Long> parameters(Field manifest) {
    Set<String> taken = new HashSet<>(List.of("round_up", "prime"));
    Stream.of(Variable.values()).map(Variable::identifier).forEach(taken::add);
    Map<String, Long> parameters = new LinkedHashMap<>();
    for (Map.Entry<String, Field> parameter : manifest.membersOf("parameters").entrySet()) {
      String name = parameter.getKey();
      Field value = parameter.getValue();
      if (!name.matches("[A-Za-z_]\\w*") || !taken.add(name.toLowerCase(Locale.ROOT))) {
        throw value.error(
            "needs another name: one of letters, digits and _, which in any case differs from the"
                + " others and from gpubench's own, such as count and dataset_mib.");
      }
      boolean whole = value.node().canConvertToExactIntegral() && value.node().canConvertToLong();
      value.require(whole, "a whole number of up to 63 bits, without quotes");
      parameters.put(name, value.node().longValue());
    }
    return parameters;
  }

  /** Reads the dataset's size, which a built-in reference supplies if the manifest does not. */
  static int datasetMib(Field manifest) {
    BuiltInAlgorithm builtIn = builtInReference(manifest);
    if (manifest.has("dataset_mib")) {
      int most = builtIn == null ? MAX_DATASET_MIB : builtIn.maxDatasetMib();
      ValueReader constants = ValueReader.ofParameters(parameters(manifest));
      return constants.number(manifest.get("dataset_mib"), 1, most);
    }
    return builtIn != null && builtIn.recipe().memory() == MemoryKind.SHARED_DATASET
        ? builtIn.datasetMib()
        : 0;
  }

  /** Whether a built-in reference's parameter follows the pack's own, as in "${3 * program}". */
  static boolean isPlaceholder(JsonNode value) {
    return ValueReader.PLACEHOLDER.matcher(value.asText()).matches();
  }

  private static @Nullable BuiltInAlgorithm builtInReference(Field manifest) {
    if (!manifest.has(REFERENCE) || manifest.get(REFERENCE).has("command")) {
      return null;
    }
    ValueReader constants = ValueReader.ofParameters(parameters(manifest));
    ObjectNode resolved = Json.object();
    for (Map.Entry<String, Field> member : manifest.membersOf(REFERENCE).entrySet()) {
      Field value = member.getValue();
      if (isPlaceholder(value.node())) {
        resolved.put(member.getKey(), new BigInteger(constants.expand(value)));
      } else {
        resolved.set(member.getKey(), value.node());
      }
    }
    return Families.algorithm(manifest.get(REFERENCE).withValue(resolved));
  }

  /** A pack with a reference may have no vectors file, or one that holds only a header. */
  private Vectors readVectors(@Nullable Field file, @Nullable BuiltInAlgorithm builtIn) {
    if (file != null && (!manifest.has(REFERENCE) || file.has("cases") || file.has("warps"))) {
      return VectorsReader.anyCases(file, datasetMib, nonceBits, parameters);
    }
    String header =
        Vectors.usualHeader(builtIn == null ? Algorithm.HEADER_BYTES : builtIn.headerBytes());
    if (file != null) {
      header = VectorsReader.headerAlone(file).orElse(header);
    }
    return Vectors.toBeComputed(header, datasetMib, Vectors.lastNonce(nonceBits) - Reference.WARP);
  }

  private CommandAlgorithm commandReference(PackContents contents) {
    Field field = manifest.get(REFERENCE).allowing("command", "files", "seconds");
    UserCommand command = UserCommand.read(field, contents.location(), parameters);
    int exactBytes = vectors.lackHashes() ? 0 : vectors.firstHash().length() / 2;
    // Without stored hashes, only the kernels' results say how long a hash is.
    int targetBytes = 0;
    for (Field owner : List.of(manifest.get("cuda", ""), manifest.get("opencl", ""), manifest)) {
      if (exactBytes == 0 && owner.has("digest")) {
        exactBytes = ResultLayoutReader.digestBytes(owner.get("digest"), constants);
      } else if (exactBytes == 0 && owner.has("found")) {
        targetBytes =
            Math.max(targetBytes, ResultLayoutReader.targetBits(owner.get("found")) / Byte.SIZE);
      }
    }
    List<String> digests = UserCommand.addFiles(field, contents);
    int bytes = exactBytes > 0 ? exactBytes : targetBytes;
    return new CommandAlgorithm(
        command, digests, vectors.header(), datasetMib, bytes, exactBytes > 0);
  }

  private void requireSuitableVectors(Field file) {
    file.require(
        !vectors.at(datasetMib).isEmpty(),
        "a file with at least one vector at the pack's own dataset size, where it is gated");
    file.require(
        datasetMib > 0 || vectors.at(0).equals(vectors.warps()),
        "a file with no dataset_mib, since the pack has none");
    if (reference instanceof BuiltInAlgorithm hash) {
      int mixBytes = hash.mixBytes();
      String mixes = mixBytes == 0 ? "with no mix digests" : "mix digests of " + mixBytes;
      file.require(
          vectors.headerBytes() == hash.headerBytes()
              && hashLengths().containsAll(vectors.answerLengths()),
          String.format(
              "a file with the reference's headers of %s bytes and hashes of %s%s",
              hash.headerBytes(), hash.hashBytes(), vectors.mixAt() == 0 ? "" : ", and " + mixes));
      file.require(
          vectors.warps().stream().allMatch(warp -> warp.datasetMib() <= hash.maxDatasetMib()),
          "a file with no size above " + hash.maxDatasetMib() + " MiB");
    }
  }

  private Algorithm.@Nullable Reads readTraffic(@Nullable BuiltInAlgorithm builtIn) {
    if (!manifest.has("reads")) {
      return builtIn == null ? null : builtIn.reads();
    }
    Field field = ManifestSchema.checkFields(manifest.get("reads"), "/properties/reads");
    field.require(datasetMib > 0, "left out of a pack with no dataset_mib");
    int bytes = constants.number(field.get("bytes"), 4, Algorithm.Reads.WIDEST);
    field.get("bytes").require(Integer.bitCount(bytes) == 1, "a power of two");
    return new Algorithm.Reads(
        constants.number(field.get("per_hash"), 1, Integer.MAX_VALUE), bytes);
  }

  String summary() {
    StringJoiner parts = new StringJoiner(", ");
    parts.add(datasetMib == 0 ? "no dataset" : "dataset " + datasetMib + " MiB");
    parameters.forEach((name, value) -> parts.add(name + " " + value));
    return parts
        + (reference == null ? ", no reference" : "; its reference is " + reference.summary());
  }

  /** Returns the lengths in bytes that a digest may have: a hash alone, or with its mix digest. */
  SortedSet<Integer> hashLengths() {
    if (reference != null) {
      int bytes = reference.hashBytes();
      return new TreeSet<>(List.of(bytes, bytes + reference.mixBytes()));
    }
    SortedSet<Integer> lengths = vectors.answerLengths();
    if (vectors.mixAt() > 0) {
      lengths.add(vectors.mixAt());
    }
    return lengths;
  }

  /** Completes an error that a length must be one of the {@link #hashLengths}. */
  String sourceOfHashLengths() {
    if (vectors.lackHashes() || reference instanceof BuiltInAlgorithm) {
      return "the length of the reference's hashes";
    }
    String stale =
        "If that file is out of date, renew it"
            + (reference == null ? "" : " with 'gpubench pack vectors'");
    return "the length of the hashes in " + VectorsWriter.fileOf(manifest) + ". " + stale;
  }

  /** Returns the values of the variables that describe a dataset of that size. */
  Scope datasetScope(int mib) {
    long bytes = reference == null ? (long) mib << 20 : reference.datasetBytes(mib);
    return Scope.of(vectors.header())
        .with(Variable.DATASET_MIB, mib)
        .with(Variable.DATASET_BYTES, bytes)
        .with(Variable.STORED_PPM, Recipe.WHOLE_PPM);
  }

  /** Returns a launch with every variable at its largest, to test expressions for overflow. */
  Scope largestLaunch(int mib, int batch, int targetBytes) {
    long last = Vectors.lastNonce(nonceBits);
    boolean reachesTheEnd =
        vectors.warps().stream().anyMatch(warp -> warp.start() == (last & -Reference.WARP));
    BigInteger target = BigInteger.ONE.shiftLeft(Byte.SIZE * targetBytes).subtract(BigInteger.TWO);
    return datasetScope(mib)
        .with(Variable.NONCE, last - batch + 1 - (reachesTheEnd ? 0 : Reference.WARP))
        .with(Variable.COUNT, batch)
        .with(Variable.FIRST, 0)
        .with(Variable.TARGET, target);
  }
}
