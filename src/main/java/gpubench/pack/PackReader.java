package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.Sha256;
import gpubench.Text;
import gpubench.warpmix.Parameters;
import gpubench.warpmix.Reference;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads and validates a pack's files. docs/packs.md describes the format. */
final class PackReader {
  static final int FORMAT = 1;
  static final String MANIFEST = "pack.json";
  static final String FAMILY = "warpmix";

  static final int MAX_ENTRIES = 256;
  private static final int MAX_SOURCE_MIB = 32;

  private final PackFiles files;
  private final SortedMap<String, String> textByName = new TreeMap<>();
  private long sourceLength;

  private PackReader(PackFiles files) {
    this.files = files;
  }

  static Pack read(PackFiles files) {
    return new PackReader(files).pack();
  }

  static String checkName(String name, String source) {
    if (name.isBlank() || name.length() > 100 || !Text.oneLine(name).equals(name)) {
      throw Text.invalid(source, name, "one line of 1 to 100 characters");
    }
    return name;
  }

  private Pack pack() {
    Field manifest = json(MANIFEST);
    int format = manifest.get("format").integer(1, Integer.MAX_VALUE);
    if (format > FORMAT) {
      throw Failure.BAD_INPUT.error(
          manifest.get("format").source()
              + " is "
              + format
              + ", and this gpubench reads up to "
              + FORMAT
              + ". Use a newer gpubench.");
    }
    manifest.allowing("format", "name", "family", "parameters", "vectors", "sources", "shapes");
    String name = checkName(manifest.get("name").text(), manifest.get("name").source());
    manifest.get("family").require(manifest.get("family").text().equalsIgnoreCase(FAMILY), FAMILY);
    Parameters parameters = parameters(manifest.get("parameters"));
    Vectors vectors = vectors(json(fileName(manifest.get("vectors"))));
    Map<Pack.Unit, String> sources = sources(manifest.get("sources"));
    List<Shape> shapes = ShapeReader.shapes(manifest.get("shapes"));
    SortedMap<String, String> sha256ByName = new TreeMap<>();
    textByName.forEach((file, text) -> sha256ByName.put(file, Sha256.hex(text.getBytes(UTF_8))));
    return new Pack(name, digest(sha256ByName), parameters, vectors, sha256ByName, sources, shapes);
  }

  private static Parameters parameters(Field field) {
    field.allowing("dataset_kind", "dataset_seed", "program_seed", "cache_mib", "dataset_mib");
    Field kindField = field.get("dataset_kind");
    Parameters.DatasetKind kind =
        Text.constant(Parameters.DatasetKind.class, kindField.text(), kindField.source());
    boolean hasCache = kind == Parameters.DatasetKind.MEMORY_HARD;
    if (!hasCache && field.has("cache_mib")) {
      throw Failure.BAD_INPUT.error(
          field.get("cache_mib").source()
              + " has no meaning for a closed-form dataset. Remove it.");
    }
    return new Parameters(
        kind,
        field.get("dataset_seed").text(),
        field.get("program_seed").text(),
        hasCache ? field.get("cache_mib").integer(1, Parameters.MAX_CACHE_MIB) : 0,
        field.get("dataset_mib").integer(1, Parameters.MAX_DATASET_MIB));
  }

  private static Vectors vectors(Field file) {
    file.allowing("header", "warps");
    return new Vectors(
        file.get("header").hex(Vectors.HEADER_BYTES),
        file.get("warps").items(Vectors.WARPS, Vectors.WARPS).stream()
            .map(PackReader::warp)
            .toList());
  }

  private static Vectors.Warp warp(Field field) {
    Field nonce = field.allowing("nonce", "hashes").get("nonce");
    nonce.require(nonce.hexLong() % Reference.WARP == 0, "a multiple of 32");
    return new Vectors.Warp(
        nonce.hexLong(),
        field.get("hashes").items(Reference.WARP, Reference.WARP).stream()
            .map(Field::hexLong)
            .toList());
  }

  private Map<Pack.Unit, String> sources(Field field) {
    String common = joined(field.allowing("common", "fill", "honest", "inline").get("common"));
    Map<Pack.Unit, String> sources = new EnumMap<>(Pack.Unit.class);
    for (Pack.Unit unit : Pack.Unit.values()) {
      sources.put(unit, common + joined(field.get(Text.word(unit))));
    }
    return sources;
  }

  // The #line marks make a compiler's log point into the user's own files.
  private String joined(Field names) {
    return names.items(0, MAX_ENTRIES).stream()
        .map(PackReader::fileName)
        .map(
            name ->
                "#line 1 \"" + name.replaceAll("[^\\w. /+-]", "_") + "\"\n" + source(name, names))
        .collect(Collectors.joining());
  }

  private String source(String name, Field list) {
    sourceLength += text(name).length();
    if (sourceLength > MAX_SOURCE_MIB << 20) {
      throw Failure.BAD_INPUT.error(
          list.source()
              + " takes the sources over the limit of "
              + MAX_SOURCE_MIB
              + " MiB in all. List fewer or shorter files.");
    }
    return text(name);
  }

  private static String fileName(Field field) {
    String name = checkName(field.text(), field.source());
    field.require(
        !name.startsWith("/") && !("/" + name + "/").contains("/../"),
        "a file inside the pack's folder");
    return name;
  }

  private Field json(String name) {
    return Field.root(files.describe(name), text(name));
  }

  private String text(String name) {
    return textByName.computeIfAbsent(name, files::read);
  }

  // The digest of what sha256sum prints for the files in name order.
  private static String digest(SortedMap<String, String> sha256ByName) {
    StringBuilder sums = new StringBuilder();
    sha256ByName.forEach((name, sha256) -> sums.append(sha256 + "  " + name + "\n"));
    return Sha256.hex(sums.toString().getBytes(UTF_8));
  }
}
