package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.recipe.Storage;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.StoppedException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the pack that a user names, on disk or in the jar. Also titles packs and writes them. */
public final class Packs {
  public static final String MANIFEST = "pack.json";
  public static final String DEFAULT = "genesis-mh";

  private static final List<String> BUILT_IN =
      Families.all().stream().flatMap(family -> family.builtInPacks().stream()).toList();

  // Titles compare a pack with the built-in one of its name, so each of those is read only once.
  private static final Map<String, Pack> EMBEDDED = new ConcurrentHashMap<>();

  private Packs() {}

  public static List<Pack> builtIn() {
    return BUILT_IN.stream().map(Packs::embedded).toList();
  }

  public static Pack inFolder(Path folder) {
    return new Pack(new PackFiles.Folder(folder), Map.of(), null);
  }

  /** Loads the pack that a user names, with any parameters that the {@link PackName} gives. */
  public static Pack find(Setting name) {
    return PackName.of(name).load(List.of());
  }

  static boolean exists(String name) {
    return BUILT_IN.contains(name) || folderOf(name).isPresent();
  }

  /**
   * Tries the name as a folder, then under ./packs, and then as a built-in pack. {@code origin} is
   * the option that gave it.
   */
  public static Pack find(String name, String origin) {
    Optional<Path> local = folderOf(name);
    if (local.isPresent()) {
      return inFolder(local.get());
    }
    if (BUILT_IN.contains(name)) {
      return embedded(name);
    }
    Optional<Path> folder = places(name).filter(Files::isDirectory).findFirst();
    String cause =
        folder.isPresent()
            ? "the folder " + folder.get() + " has no " + MANIFEST + "."
            : "there is no pack '" + name + "'.";
    if (name.contains("igneum-")) {
      cause +=
          " gpubench does not ship the Igneum project's packs: its own are different hashes, and"
              + " their rates are not comparable with Igneum's.";
    }
    throw new BadInputException(
        "%s: %s Give a pack's folder, a name under ./packs, or one of %s.",
        origin, Text.oneLine(cause), String.join(", ", BUILT_IN));
  }

  /** Returns the pack's folder, or empty where {@link #find} would take a built-in pack. */
  public static Optional<Path> folderOf(String name) {
    return places(name).filter(folder -> Files.exists(folder.resolve(MANIFEST))).findFirst();
  }

  private static Stream<Path> places(String name) {
    return Stream.of(Path.of(name), Path.of("packs").resolve(name));
  }

  /** Returns a built-in pack, even if a folder here has the same name. */
  public static Pack embedded(String name) {
    PackFiles files = new PackFiles.Embedded("packs/" + name);
    return EMBEDDED.computeIfAbsent(name, _ -> new Pack(files, Map.of(), null));
  }

  /** Returns the text of a file under kernels/, from the jar. */
  public static String builtInSource(String name) {
    return new PackFiles.Embedded("kernels").read(name);
  }

  /** Returns one of gpubench's own kernels under kernels/, with the files that it includes. */
  public static String builtInProgram(String entryFile) {
    PackFiles folder = new PackFiles.Embedded("kernels");
    return new SourceFiles(folder::exists, folder::read, List.of("common"))
        .joined(List.of(entryFile), entryFile);
  }

  /**
   * Returns the pack's name, followed by its digest if it differs from the built-in pack of that
   * name, and by the values that --set has changed.
   */
  public static String title(Pack pack) {
    Pack unrevised = pack.unrevised();
    boolean borrowsItsName =
        BUILT_IN.contains(pack.name()) && !isCopyOf(embedded(pack.name()), unrevised);
    return pack.name()
        + (borrowsItsName ? " (" + unrevised.sha256().substring(0, 8) + ")" : "")
        + (pack.changes().isEmpty() ? "" : " (" + pack.changes() + ")");
  }

  /**
   * Whether all of the pack's kernels come from gpubench, and so change with it. That holds for the
   * built-in packs, and for a folder that has only a manifest and vectors.
   */
  public static boolean hasBuiltInKernels(Pack pack) {
    if (BUILT_IN.contains(pack.name()) && embedded(pack.name()).equals(pack)) {
      return true;
    }
    PackFiles folder = new PackFiles.Folder(Path.of(pack.snapshot().location()));
    Set<String> kernelFiles = kernelFiles(pack.fileSha256()).keySet();
    return kernelFiles.contains(FamilyKernels.MANIFEST)
        && kernelFiles.stream().noneMatch(folder::exists);
  }

  /** Leaves out a pack's manifest and vectors from a map whose keys are its files. */
  public static Map<String, String> kernelFiles(Map<String, String> byFile) {
    Map<String, String> kernels = new TreeMap<>(byFile);
    kernels
        .keySet()
        .removeIf(name -> name.endsWith(".json") && !name.equals(FamilyKernels.MANIFEST));
    return kernels;
  }

  /** Lists parameter values as titles do: "memory_kib=72, passes=1". */
  public static String assignments(Map<String, String> values) {
    return Text.oneLine(
        values.entrySet().stream().map(Object::toString).collect(Collectors.joining(", ")));
  }

  /** Whether both compute the same hash with the same kernels. Their vectors may differ. */
  private static boolean isCopyOf(Pack builtIn, Pack pack) {
    Map<String, String> sources = new TreeMap<>(pack.fileSha256());
    sources.keySet().removeIf(name -> name.endsWith(".json"));
    return builtIn.algorithm().equals(pack.algorithm())
        && builtIn.shapes().equals(pack.shapes())
        && builtIn.fileSha256().entrySet().containsAll(sources.entrySet());
  }

  /** Writes a new pack. The folder must be new or empty, so that nobody's edits are lost. */
  public static Pack create(Path folder, Family family, NewPackRequest request) {
    Pack.checkName(request.name(), "the pack's name (--name)");
    if (!Folders.list(folder, "*").isEmpty()) {
      throw new BadInputException(
          folder + " is not empty. Choose a new folder, or delete this one first.");
    }

    ObjectNode manifest = Json.object().put("format", Pack.FORMAT).put("name", request.name());
    writeFiles(folder, family.newFiles(manifest.put("family", family.name()), request));
    return inFolder(folder);
  }

  /**
   * Stores a pack in a new folder under {@code parent}, and returns the new folder. Sources from
   * outside the pack's folder are only listed, since the new folder may be uploaded.
   */
  public static Path save(Pack pack, Path parent, String folderName) {
    try {
      Files.createDirectories(parent);
      Path folder = Folders.createNew(parent, folderName);
      Map<String, String> texts = new TreeMap<>(pack.snapshot().texts());
      if (!pack.outsideFiles().isEmpty()) {
        pack.outsideFiles().forEach(texts::remove);
        String list = String.join("\n", pack.outsideFiles());
        texts.put("NOT-COPIED.txt", "These sources lie outside the pack's folder:\n" + list + "\n");
      }
      writeFiles(folder, texts);
      for (Map.Entry<String, Storage.DataFile> file : pack.snapshot().dataFiles().entrySet()) {
        Path copy = folder.resolve(file.getKey());
        Files.createDirectories(copy.resolveSibling(""));
        Files.copy(Path.of(file.getValue().file()), copy, StandardCopyOption.REPLACE_EXISTING);
      }
      return folder;
    } catch (IOException e) {
      throw new StoppedException(
          "cannot write the pack under " + parent, e, "Give --out another folder.");
    }
  }

  private static void writeFiles(Path folder, Map<String, String> files) {
    try {
      for (Map.Entry<String, String> file : files.entrySet()) {
        Path path = folder.resolve(file.getKey());
        Files.createDirectories(path.resolveSibling(""));
        Files.writeString(path, file.getValue());
      }
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write the pack to " + folder, e, "Choose another folder.");
    }
  }
}
