package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Reference;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stores the answers of a custom pack's reference as its vectors. */
public final class VectorsWriter {
  /** The file of a pack that has its own reference program and names no vectors. */
  public static final String USUAL_FILE = "vectors.json";

  /** The dataset sizes in MiB that a default run may time. */
  public static final List<Integer> USUAL_SIZES = List.of(4, 8, 16, 64, 128, 256, 512, 1024);

  private static final int LOW_HASHES = 8;
  private static final int MOST_SEARCHED = 1 << 16;
  private static final long SEARCH_NANOS = 3_000_000_000L;
  private static final long HIGH_NONCE = 1L << 30;

  private VectorsWriter() {}

  /**
   * Takes further sizes, of which those that the pack cannot run are left out. Returns what was
   * done.
   */
  public static List<String> store(Path folder, List<Integer> sizes) {
    PackFiles files = new PackFiles.Folder(folder);
    Field manifest = Field.root(files.describe(Packs.MANIFEST), files.read(Packs.MANIFEST));
    if (!manifest.has(PackSpec.REFERENCE)) {
      throw new BadInputException(
          "%s names no reference, so nothing can compute its vectors. Add reference.command to a"
              + " custom pack; docs/custom.md shows how.",
          manifest.file());
    }
    String name = manifest.find("vectors").map(PackContents::fileName).orElse(USUAL_FILE);
    // The old hashes may no longer suit the manifest, so only their header is kept.
    ObjectNode json = Json.object();
    if (files.exists(name)) {
      JsonNode old = Field.root(files.describe(name), files.read(name)).node();
      json.put(
          "header",
          Objects.requireNonNullElse(
                  old.has("header") ? old.get("header") : old.findValue("header"),
                  json.textNode(""))
              .asText());
    }
    Pack pack = PackReader.read(files, Map.of(name, Json.pretty(json)));
    json.put("header", pack.vectors().header());
    List<Integer> mibs =
        Stream.concat(Stream.of(pack.datasetMib()), sizes.stream())
            .distinct()
            .filter(mib -> pack.objectionTo(mib).isEmpty())
            .toList();
    List<String> lines = new ArrayList<>();
    if (!sizes.equals(USUAL_SIZES)) {
      for (int mib : sizes) {
        pack.objectionTo(mib).ifPresent(why -> lines.add(mib + " MiB is left out, since " + why));
      }
    }
    List<Vectors.Warp> earlier = files.exists(name) ? earlier(files, lines) : List.of();
    List<Vectors.Warp> warps = answers(pack, mibs, earlier, lines);
    for (Vectors.Warp warp : warps) {
      ObjectNode entry = json.withArray("cases").addObject().put("nonce", Text.hex(warp.nonce()));
      if (!warp.header().equals(pack.vectors().header())) {
        entry.put("header", warp.header());
      }
      if (warp.datasetMib() != pack.datasetMib()) {
        entry.put("dataset_mib", warp.datasetMib());
      }
      addHashes(entry, warp, pack.algorithm().orElseThrow());
    }
    try {
      Path file = folder.resolve(name);
      if (files.exists(name) && !files.read(name).equals(Json.pretty(json))) {
        Path kept =
            IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> folder.resolve(name + ".old" + number))
                .filter(path -> !Files.exists(path))
                .findFirst()
                .orElseThrow();
        lines.add("the old file is kept as " + Files.copy(file, kept));
      }
      Folders.replaceFile(file, Json.pretty(json).getBytes(UTF_8));
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write " + files.describe(name), e, "Use a writable copy of the pack.");
    }
    lines.add(
        String.format(
            "stored %s hashes in %s%s",
            warps.stream().mapToInt(warp -> warp.hashes().size()).sum(),
            files.describe(name),
            pack.datasetMib() == 0
                ? ""
                : ", at "
                    + warps.stream()
                        .map(Vectors.Warp::datasetMib)
                        .distinct()
                        .sorted()
                        .map(String::valueOf)
                        .collect(Collectors.joining(", "))
                    + " MiB"));
    if (!manifest.has("vectors") && !pack.spec().commands().containsKey(PackSpec.REFERENCE)) {
      lines.add("to use them, add \"vectors\": \"" + name + "\" to " + Packs.MANIFEST);
    }
    return lines;
  }

  static void addHashes(ObjectNode entry, Vectors.Warp warp, Algorithm algorithm) {
    for (String hash : warp.hashes()) {
      int digits = hash.length() - 2 * algorithm.mixBytes();
      entry.withArray("hashes").add(hash.substring(0, digits));
      if (algorithm.mixBytes() > 0) {
        entry.withArray("mixes").add(hash.substring(digits));
      }
    }
  }

  private static List<Vectors.Warp> earlier(PackFiles files, List<String> lines) {
    try {
      return PackReader.read(files).vectors().warps().stream()
          .filter(warp -> !warp.hashes().isEmpty())
          .toList();
    } catch (BenchException outdated) {
      lines.add(
          "no case of the old file is kept, since it cannot be read: " + outdated.getMessage());
      return List.of();
    }
  }

  private static List<Vectors.Warp> answers(
      Pack pack, List<Integer> mibs, List<Vectors.Warp> earlier, List<String> lines) {
    boolean limited =
        pack.spec().recipes().values().stream()
            .anyMatch(recipe -> recipe.result().showsOnlyLowHashes());
    List<Vectors.Warp> warps = new ArrayList<>();
    try (Reference reference = pack.algorithm().orElseThrow().newReference()) {
      for (int mib : mibs) {
        (mib == pack.datasetMib()
                ? pack.vectors().warps()
                : List.of(pack.vectors().warps().getLast().toBeComputedAt(mib)))
            .forEach(warp -> warps.add(warp.computedBy(reference)));
        if (limited) {
          warps.addAll(lowest(reference, pack.vectors().header(), mib));
        }
      }
      // Published vectors are worth more than ours, so those that still hold are kept.
      Function<Vectors.Warp, Vectors.Warp> place = warp -> warp.toBeComputedAt(warp.datasetMib());
      Set<Vectors.Warp> covered = warps.stream().map(place).collect(Collectors.toSet());
      List<String> differences = new ArrayList<>();
      int dropped = 0;
      for (Vectors.Warp warp : earlier) {
        Vectors.Warp again = warp.computedBy(reference);
        Optional<String> difference = warp.firstDifference(again.hashes());
        if (difference.isPresent()) {
          differences.add(difference.get());
          dropped += warp.hashes().size();
        } else if (!covered.contains(place.apply(warp))) {
          warps.add(again);
        }
      }
      if (dropped > 0) {
        lines.add(
            String.format(
                "%s old hashes are left out, since the reference contradicts their cases, first at"
                    + " %s",
                dropped, differences.getFirst()));
      }
    }
    return warps;
  }

  /** A list that cannot take every target can prove only low hashes. */
  private static List<Vectors.Warp> lowest(Reference reference, String header, int mib) {
    List<Vectors.Warp> all = new ArrayList<>();
    long end = System.nanoTime() + SEARCH_NANOS;
    while (all.size() < MOST_SEARCHED && System.nanoTime() - end < 0) {
      reference
          .hashes(header, HIGH_NONCE + all.size(), Reference.WARP, mib)
          .forEach(
              hash ->
                  all.add(new Vectors.Warp(header, mib, HIGH_NONCE + all.size(), List.of(hash))));
    }
    return all.stream()
        .sorted(Comparator.comparing(warp -> warp.hashes().getFirst()))
        .limit(LOW_HASHES)
        .toList();
  }
}
