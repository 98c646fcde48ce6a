package gpubench.results.stored;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gpubench.results.Run;
import gpubench.system.Folders;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;

/** Finds the stored folders at a path that a user names: in it, below it, or in its zips. */
public final class FolderSearch {
  private static final int LEVELS_ON_A_DISK = 4;
  // A zip often holds the whole path of what was zipped.
  private static final int LEVELS_IN_A_ZIP = 32;
  // The deepest files are those of a fleet: host/study/repeat/run/file.
  private static final int LEVELS_IN_A_FOLDER = 4;
  private static final int ZIPS_IN_ZIPS = 2;
  private static final String WHAT_TO_NAME =
      "Name the folder of a run, study, memory map or fleet, the folder above it, or a zip of"
          + " either.";

  private final Map<String, StoredFolder> foundByPath = new LinkedHashMap<>();

  private FolderSearch() {}

  /** Returns the outermost stored folders at that path, or fails if there are none. */
  public static List<StoredFolder> at(Path path) {
    FolderSearch search = new FolderSearch();
    try {
      if (Files.readAttributes(path, BasicFileAttributes.class).isDirectory()) {
        search.visit(Directory.OnDisk.at(path), "", LEVELS_ON_A_DISK, ZIPS_IN_ZIPS);
      } else {
        search.visitFile(path);
      }
    } catch (IOException e) {
      throw new BadInputException("cannot read " + Text.oneLine(path.toString()), e, WHAT_TO_NAME);
    }
    if (search.foundByPath.isEmpty()) {
      List<Path> archives = Folders.list(path, "*.{tar,tar.*,tgz}");
      Stream<String> mistakes = archives.stream().flatMap(file -> mistakeIn(file).stream());
      String advice = mistakes.findFirst().orElse(WHAT_TO_NAME);
      throw new BadInputException(
          Text.oneLine(path + " holds no run or other results of gpubench. " + advice));
    }
    return List.copyOf(search.foundByPath.values());
  }

  /**
   * Refuses an --out that is or lies in a stored folder, which would then fail 'verify'. Readers
   * pass over hidden folders, so a place below one does no harm.
   */
  public static void requireOutsideStoredFolders(Path out) {
    try {
      Path existing = out.toAbsolutePath();
      while (!Files.exists(existing)) {
        existing = requireNonNull(existing.getParent());
      }
      for (Path place = existing.toRealPath(); place != null; place = place.getParent()) {
        Directory directory = Directory.OnDisk.at(place);
        Optional<FolderKind> kind = kindByItsFiles(directory);
        if (kind.isPresent()) {
          throw new BadInputException(
              "writing to %s would spoil the %s in %s, which 'verify' checks file by file. Give"
                  + " --out a place outside that folder.",
              Text.oneLine(out.toString()), kind.get().noun, Text.oneLine(place.toString()));
        }
        if (directory.name().startsWith(".")) {
          return;
        }
      }
    } catch (IOException e) {
      throw new BadInputException("cannot write to " + out, e, "Give --out another place.");
    }
  }

  private void visitFile(Path file) throws IOException {
    if (Files.isRegularFile(file) && ZipDirectory.isZip(file)) {
      visit(ZipDirectory.of(file), "", LEVELS_IN_A_ZIP, ZIPS_IN_ZIPS);
      return;
    }
    Optional<String> mistake = mistakeIn(file);
    if (mistake.isPresent()) {
      throw new BadInputException(Text.oneLine(mistake.get()));
    }
    Directory parent = Directory.OnDisk.at(requireNonNullElse(file.getParent(), Path.of(".")));
    Optional<FolderKind> kind = kindOf(parent);
    if (kind.isPresent() && file.endsWith(kind.get().mainFile)) {
      addFolder("", kind.get(), parent);
    } else {
      addLoneResult("", file.toString(), _ -> Directory.OnDisk.openPlainFile(file));
    }
  }

  /** {@code path} is relative to the start of the search, and empty or ends in a slash. */
  private void visit(Directory directory, String path, int levels, int zipLevels) {
    Optional<FolderKind> kind = kindOf(directory);
    if (kind.isPresent()) {
      addFolder(path, kind.get(), directory);
      return;
    }
    int before = foundByPath.size();
    visitBelow(directory, path, levels, zipLevels);
    // A result.json beside other stored folders is output that somebody redirected there.
    for (FolderKind bare : List.of(FolderKind.RUN, FolderKind.MEMORY)) {
      if (foundByPath.size() == before && isDocumentOf(bare, directory)) {
        foundByPath.put(path, folder(bare, directory, List.of(bare.mainFile), Map.of()));
      }
    }
  }

  private void visitBelow(Directory directory, String path, int levels, int zipLevels) {
    List<String> files = directory.fileNames();
    for (String name : files) {
      if (zipLevels > 0 && name.matches("(?is)[^.].*\\.zip")) {
        visitZip(directory, name, path + name + "/", zipLevels - 1);
      }
    }
    List<Directory> subdirectories = levels > 0 ? directory.subdirectories() : List.of();
    // A hidden folder is searched only where it is all there is, as in a zip of that folder.
    boolean searchHidden = files.isEmpty() && subdirectories.size() == 1;
    for (Directory inner : subdirectories) {
      if (searchHidden || !inner.name().matches("(?s)\\..*|__MACOSX")) {
        visit(inner, path + inner.name() + "/", levels - 1, zipLevels);
      }
    }
  }

  /** A refused zip becomes a run that cannot be read, so that the others are still looked at. */
  private void visitZip(Directory directory, String name, String path, int zipLevels) {
    try {
      visit(directory.unzip(name), path, LEVELS_IN_A_ZIP, zipLevels);
    } catch (IOException | BenchException refusal) {
      addLoneResult(
          path,
          directory.title() + "/" + name,
          _ -> {
            throw refusal;
          });
    }
  }

  private void addLoneResult(String path, String title, IOFunction<String, InputStream> opener) {
    foundByPath.put(
        path, new StoredFolder(FolderKind.RUN, title, null, List.of(Run.FILE), Map.of(), opener));
  }

  private void addFolder(String path, FolderKind kind, Directory directory) {
    FolderSearch inside = new FolderSearch();
    if (kind.holdsOthers()) {
      inside.visitBelow(directory, "", LEVELS_ON_A_DISK, 0);
    }
    List<String> names = fileNames(directory, "", LEVELS_IN_A_FOLDER);
    foundByPath.put(path, folder(kind, directory, names, inside.foundByPath));
  }

  private static StoredFolder folder(
      FolderKind kind, Directory place, List<String> names, Map<String, StoredFolder> inner) {
    return new StoredFolder(kind, place.title(), place.name(), names, inner, place::open);
  }

  private static List<String> fileNames(Directory directory, String path, int levels) {
    List<String> names = new ArrayList<>();
    directory.fileNames().stream()
        .filter(name -> !StoredFolder.isLitter(name))
        .forEach(name -> names.add(path + name));
    for (Directory inner : directory.subdirectories()) {
      if (!StoredFolder.isLitter(inner.name())) {
        String name = path + inner.name();
        names.addAll(
            inner.isLink() || levels == 0
                ? List.of(name)
                : fileNames(inner, name + "/", levels - 1));
      }
    }
    return names;
  }

  /**
   * Tells a folder's kind by its files, or by its name if it has lost them or never got them. A
   * script may give such a name to its --out, which then holds stored folders and is not one.
   */
  private static Optional<FolderKind> kindOf(Directory directory) {
    Optional<FolderKind> byFiles = kindByItsFiles(directory);
    Optional<FolderKind> byName = FolderKind.named(directory.name());
    if (byFiles.isPresent() || byName.isEmpty()) {
      return byFiles;
    }
    Stream<String> inner = directory.subdirectories().stream().map(Directory::name);
    boolean holdsFolders = inner.anyMatch(name -> FolderKind.named(name).isPresent());
    boolean isAnOut = holdsFolders && !directory.fileNames().contains(StoredFolder.STATUS);
    return isAnOut ? Optional.empty() : byName;
  }

  /**
   * Tells a folder's kind by its files. A result.json or memory.json alone proves nothing, since
   * people redirect the output of --json into files of those names.
   */
  private static Optional<FolderKind> kindByItsFiles(Directory directory) {
    Set<String> listed = Verifier.namesListedIn(directory);
    for (FolderKind kind : FolderKind.values()) {
      if (listed.contains(kind.mainFile)) {
        return Optional.of(kind);
      }
    }
    if (directory.fileNames().containsAll(List.of(Run.FILE, "device.txt"))) {
      return Optional.of(FolderKind.RUN);
    }
    return Stream.of(FolderKind.STUDY, FolderKind.FLEET)
        .filter(kind -> isDocumentOf(kind, directory))
        .findFirst();
  }

  /** Whether the directory has that kind's main file, and not another program's of that name. */
  private static boolean isDocumentOf(FolderKind kind, Directory directory) {
    List<String> fields =
        switch (kind) {
          case RUN -> List.of();
          case STUDY -> List.of("format", "packs", "vary");
          case MEMORY -> List.of("device", "points");
          case HEALTH -> List.of("device", "checks");
          case FLEET -> List.of("format", "plan", "cargo");
        };
    if (fields.isEmpty()) {
      return directory.fileNames().contains(kind.mainFile);
    }
    try (InputStream stream = directory.open(kind.mainFile)) {
      return fields.stream().allMatch(ResultReader.tree(stream, kind.mainFile)::has);
    } catch (IOException | BenchException _) {
      return false;
    }
  }

  /** Returns advice for a file that people mistake for a run: a tar archive or a results.md. */
  private static Optional<String> mistakeIn(Path file) {
    String name = String.valueOf(file.getFileName());
    if (name.matches("(?is).*\\.(tar(\\.\\w+)?|tgz|txz)")) {
      String unpack = "tar -xf " + Shell.word(file.toString());
      return Optional.of(
          file + " is a tar archive. Unpack it with '" + unpack + "', and name the folder.");
    }
    if (name.matches("(?is).*\\.md")) {
      return Optional.of(
          file
              + " has only rows, without a run's figures. Name the folder that holds the"
              + " results-<date> folders, or one of those.");
    }
    return Optional.empty();
  }
}
