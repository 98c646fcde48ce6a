package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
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
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes vectors files: for a new pack, and for 'pack vectors' from a custom pack's reference. */
public final class VectorsWriter {
  /** The vectors file of a pack whose manifest names none. */
  public static final String USUAL_FILE = "vectors.json";

  /** The dataset sizes in MiB that a default run may time. */
  public static final List<Integer> USUAL_SIZES = List.of(4, 8, 16, 64, 128, 256, 512, 1024);

  private static final int LOW_HASHES = 8;
  private static final int MOST_SEARCHED = 1 << 16;
  private static final long SEARCH_NANOS = 3_000_000_000L;
  private static final long HIGH_NONCE = 1L << 30;

  private final PackFiles files;
  private final Path folder;
  private final List<String> report = new ArrayList<>();

  public VectorsWriter(Path folder) {
    this.folder = folder;
    files = new PackFiles.Folder(folder);
  }

  /** Returns the name of the file that holds a pack's vectors, or would hold them. */
  public static String fileOf(Field manifest) {
    return PackContents.fileName(manifest.get("vectors", USUAL_FILE));
  }

  /**
   * Returns the text of a vectors file, with the warps in the field {@code list}. A warp names its
   * header and its dataset size only where they differ from the pack's own.
   */
  public static String text(
      String list, String header, List<Vectors.Warp> warps, int ownMib, int mixBytes) {
    ObjectNode json = Json.object().put("header", header);
    for (Vectors.Warp warp : warps) {
      ObjectNode entry = json.withArray(list).addObject().put("nonce", Text.hex(warp.nonce()));
      if (!warp.header().equals(header)) {
        entry.put("header", warp.header());
      }
      if (warp.datasetMib() != ownMib) {
        entry.put("dataset_mib", warp.datasetMib());
      }
      for (String hash : warp.hashes()) {
        int digits = hash.length() - 2 * mixBytes;
        entry.withArray("hashes").add(hash.substring(0, digits));
        if (mixBytes > 0) {
          entry.withArray("mixes").add(hash.substring(digits));
        }
      }
    }
    return Json.pretty(json);
  }

  /**
   * Stores the reference's answers at the pack's own size, and at those of the further sizes that
   * the pack can run. Returns lines for the user that say what was done.
   */
  public List<String> store(List<Integer> sizes) {
    Field manifest = files.json(Packs.MANIFEST);
    if (!manifest.has(PackSpec.REFERENCE)) {
      throw new BadInputException(
          "%s names no reference, so nothing can compute its vectors. Add reference.command to a"
              + " custom pack; docs/custom.md shows how.",
          manifest.file());
    }
    String name = fileOf(manifest);
    // The old hashes may no longer suit the manifest, so the pack is read with only their header.
    ObjectNode headerAlone = Json.object();
    if (files.exists(name)) {
      JsonNode old = files.json(name).node();
      headerAlone.put(
          "header", (old.has("header") ? old.get("header") : old.findPath("header")).asText());
    }
    Pack pack = new Pack(files, Map.of(name, Json.pretty(headerAlone)), null);
    Set<Integer> mibs = new LinkedHashSet<>(List.of(pack.sizeMib()));
    for (int mib : sizes) {
      Optional<String> objection = pack.objectionTo(mib);
      if (objection.isEmpty()) {
        mibs.add(mib);
      } else if (!sizes.equals(USUAL_SIZES)) {
        report.add(mib + " MiB is left out, since " + objection.get());
      }
    }
    List<Vectors.Warp> old = files.exists(name) ? oldWarps() : List.of();
    Algorithm algorithm = pack.algorithm().orElseThrow();
    List<Vectors.Warp> warps;
    try (Reference reference = algorithm.newReference()) {
      warps = newWarps(pack, mibs, reference);
      keepThoseThatStillHold(old, warps, reference);
    }
    String fresh =
        text("cases", pack.vectors().header(), warps, pack.sizeMib(), algorithm.mixBytes());
    ObjectNode json = (ObjectNode) Field.root(name, fresh).node();
    if (!old.isEmpty()) {
      json.withArray("cases").addAll(OtherParameters.otherCases(files.json(name), manifest));
    }
    replaceFile(name, Json.pretty(json));

    int hashes = warps.stream().mapToInt(warp -> warp.hashes().size()).sum();
    Stream<Integer> stored = warps.stream().map(Vectors.Warp::datasetMib).distinct().sorted();
    String mibList = stored.map(String::valueOf).collect(Collectors.joining(", "));
    String atSizes = pack.sizeMib() == 0 ? "" : ", at " + mibList + " MiB";
    report.add("stored " + hashes + " hashes in " + files.describe(name) + atSizes);
    if (!manifest.has("vectors") && !pack.spec().commands().containsKey(PackSpec.REFERENCE)) {
      report.add("to use them, add \"vectors\": \"" + name + "\" to " + Packs.MANIFEST);
    }
    return report;
  }

  private void replaceFile(String name, String text) {
    try {
      Path file = folder.resolve(name);
      if (files.exists(name) && !files.read(name).equals(text)) {
        Path backup = folder.resolve(name + ".old1");
        for (int number = 2; Files.exists(backup); number++) {
          backup = folder.resolve(name + ".old" + number);
        }
        report.add("the old file is kept as " + Files.copy(file, backup));
      }
      Folders.replaceFile(file, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write " + files.describe(name), e, "Use a writable copy of the pack.");
    }
  }

  private List<Vectors.Warp> oldWarps() {
    try {
      Vectors old = Packs.inFolder(folder).vectors();
      return old.lackHashes() ? List.of() : old.warps();
    } catch (BenchException e) {
      report.add("no case of the old file is kept, since it cannot be read: " + e.getMessage());
      return List.of();
    }
  }

  private static List<Vectors.Warp> newWarps(Pack pack, Set<Integer> mibs, Reference reference) {
    boolean needsLowHashes =
        pack.spec().recipes().values().stream()
            .anyMatch(recipe -> recipe.result().showsOnlyLowHashes());
    List<Vectors.Warp> own = pack.vectors().warps();
    List<Vectors.Warp> warps = new ArrayList<>();
    for (int mib : mibs) {
      List<Vectors.Warp> wanted =
          mib == pack.sizeMib() ? own : List.of(own.getLast().toBeComputedAt(mib));
      wanted.forEach(warp -> warps.add(warp.computedBy(reference)));
      if (needsLowHashes) {
        warps.addAll(lowestHashes(reference, pack.vectors().header(), mib));
      }
    }
    return warps;
  }

  /** The old vectors may be published ones, which are worth more than any that we compute. */
  private void keepThoseThatStillHold(
      List<Vectors.Warp> old, List<Vectors.Warp> warps, Reference reference) {
    Set<Vectors.Warp> covered = new HashSet<>();
    warps.forEach(warp -> covered.add(warp.toBeComputedAt(warp.datasetMib())));
    List<String> differences = new ArrayList<>();
    int dropped = 0;
    for (Vectors.Warp warp : old) {
      Vectors.Warp again = warp.computedBy(reference);
      Optional<String> difference = warp.firstDifference(again.hashes());
      if (difference.isPresent()) {
        differences.add(difference.get());
        dropped += warp.hashes().size();
      } else if (!covered.contains(warp.toBeComputedAt(warp.datasetMib()))) {
        warps.add(again);
      }
    }
    if (dropped > 0) {
      String why = "the reference contradicts their cases, first at " + differences.getFirst();
      report.add(dropped + " old hashes are left out, since " + why);
    }
  }

  /** Searches a few seconds for low hashes, the only ones that a limited found list can report. */
  private static List<Vectors.Warp> lowestHashes(Reference reference, String header, int mib) {
    List<Vectors.Warp> all = new ArrayList<>();
    long end = System.nanoTime() + SEARCH_NANOS;
    while (all.size() < MOST_SEARCHED && System.nanoTime() - end < 0) {
      for (String hash : reference.hashes(header, HIGH_NONCE + all.size(), Reference.WARP, mib)) {
        all.add(new Vectors.Warp(header, mib, HIGH_NONCE + all.size(), List.of(hash)));
      }
    }
    all.sort(Comparator.comparing(warp -> warp.hashes().getFirst()));
    return all.subList(0, LOW_HASHES);
  }
}
