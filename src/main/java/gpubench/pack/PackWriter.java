package gpubench.pack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Failure;
import gpubench.Folders;
import gpubench.Json;
import gpubench.Sha256;
import gpubench.Text;
import gpubench.warpmix.GeneratedSource;
import gpubench.warpmix.Parameters;
import gpubench.warpmix.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes a warpmix pack from the reference, the program generator and kernels/warpmix. */
public final class PackWriter {
  private static final PackFiles TEMPLATES = new PackFiles.Embedded("kernels/warpmix");
  private static final String VECTORS = "vectors.json";

  // A plain warp, the first past the carry into the upper word, and the last of all.
  private static final List<Long> VECTOR_NONCES = List.of(4096L, 1L << 32, -32L);

  private PackWriter() {}

  /** Writes into a new or empty folder, so that nobody's edits are lost. */
  public static Pack write(
      Path folder, String name, Parameters parameters, @Nullable String header) {
    PackReader.checkName(name, "the pack's name (--name)");
    if (!Folders.list(folder, "*").isEmpty()) {
      throw Failure.BAD_INPUT.error(
          folder + " is not empty. Choose a new folder, or delete this one first.");
    }
    try {
      Files.createDirectories(folder);
      for (Map.Entry<String, String> file : files(name, parameters, header).entrySet()) {
        Files.writeString(folder.resolve(file.getKey()), file.getValue());
      }
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot write the pack to " + folder, e, "Choose a writable folder.");
    }
    return Packs.inFolder(folder);
  }

  private static Map<String, String> files(
      String name, Parameters parameters, @Nullable String header) {
    ObjectNode manifest = manifest(name, parameters);
    Map<String, String> files = new TreeMap<>(GeneratedSource.files(parameters));
    for (JsonNode unit : manifest.path("sources")) {
      unit.forEach(file -> files.computeIfAbsent(file.textValue(), TEMPLATES::read));
    }
    String vectorHeader =
        header != null ? header : HexFormat.of().formatHex(Sha256.of("warpmix vectors " + name));
    files.put(VECTORS, Json.pretty(vectors(parameters, vectorHeader)));
    files.put(PackReader.MANIFEST, Json.pretty(manifest));
    return files;
  }

  private static ObjectNode manifest(String name, Parameters parameters) {
    ObjectNode manifest =
        Json.object()
            .put("format", PackReader.FORMAT)
            .put("name", name)
            .put("family", PackReader.FAMILY);
    ObjectNode values =
        manifest
            .putObject("parameters")
            .put("dataset_kind", Text.word(parameters.datasetKind()))
            .put("dataset_seed", parameters.datasetSeed())
            .put("program_seed", parameters.programSeed());
    if (parameters.hasCache()) {
      values.put("cache_mib", parameters.cacheMib());
    }
    values.put("dataset_mib", parameters.datasetMib());
    manifest.put("vectors", VECTORS);
    return manifest.setAll(
        (ObjectNode) Field.root("kernels.json", TEMPLATES.read("kernels.json")).node());
  }

  private static ObjectNode vectors(Parameters parameters, String header) {
    Reference reference = new Reference(parameters);
    ObjectNode vectors = Json.object().put("header", header);
    ArrayNode warps = vectors.putArray("warps");
    for (long nonce : VECTOR_NONCES) {
      ArrayNode hashes = warps.addObject().put("nonce", Text.hex(nonce)).putArray("hashes");
      reference
          .hashWarp(header, nonce, parameters.datasetMib())
          .forEach(hash -> hashes.add(Text.hex(hash)));
    }
    return vectors;
  }
}
