package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Writes a {@link StoredFolder} of any kind while its work goes on.
 *
 * <p>A command puts files, and calls {@link #save} whenever it has measured something. At its end,
 * however that came about, it calls {@link #finish}, which adds the checksums. So a folder without
 * checksums was killed or still goes on. An inner folder shares the {@link FileKeeper} of the
 * outermost one, so a study or a fleet is always rescued as a whole.
 */
public final class FolderWriter {
  private final FileKeeper keeper;

  /** This folder's path in the outermost one with a final slash, or "" if it is the outermost. */
  private final String prefix;

  private final Set<String> innerPaths = new HashSet<>();

  FolderWriter(FileKeeper keeper, String prefix) {
    this.keeper = keeper;
    this.prefix = prefix;
  }

  /** Makes the --out folder if need be. Fails now if results could not be stored there later. */
  public static void requireUsableOut(Path out) {
    FolderSearch.requireOutsideStoredFolders(out);
    new ResultsFile(out).requireWritable();
  }

  /** Makes a new folder in {@code out}. */
  public static FolderWriter create(FolderKind kind, Path out, Instant started, Progress user) {
    try {
      Path folder = Folders.createNew(out, nameOf(kind, started));
      return new FolderWriter(new FileKeeper(folder, kind.noun, user), "");
    } catch (IOException e) {
      throw new BadInputException(
          "cannot make a " + kind.noun + "'s folder in " + out, e, "Give --out another folder.");
    }
  }

  /** Reopens a folder for --resume. It has no SHA256SUMS from the next save until its finish. */
  public static FolderWriter reopen(FolderKind kind, Path folder, Progress user) {
    FolderWriter writer = new FolderWriter(new FileKeeper(folder, kind.noun, user), "");
    writer.remove(StoredFolder.CHECKSUMS);
    return writer;
  }

  /** Starts a run's folder inside this one. {@code parent} is empty or ends in a slash. */
  public synchronized FolderWriter createInnerRun(String parent, Instant started) {
    String path;
    do {
      path = Text.unused(parent + nameOf(FolderKind.RUN, started), innerPaths);
    } while (Files.exists(path().resolve(path))
        || !keeper.filesUnder(prefix + path + "/").isEmpty());
    return new FolderWriter(keeper, prefix + path + "/");
  }

  /** Returns the folder that has the latest files: the one under --out, or its rescued copy. */
  public Path path() {
    return keeper.path().resolve(prefix);
  }

  public boolean isRescued() {
    return keeper.isRescued();
  }

  public void put(String name, String text) {
    put(name, text.getBytes(UTF_8));
  }

  public void put(String name, byte[] content) {
    keeper.put(prefix + name, content);
  }

  public void remove(String name) {
    keeper.remove(prefix + name);
  }

  /** Copies a stored folder from elsewhere into this one. {@code path} ends in a slash. */
  public void putFolder(String path, StoredFolder folder) {
    folder.names().forEach(name -> put(path + name, folder.read(name, InputStream::readAllBytes)));
  }

  /** Takes over files that a reopened folder has already, for its checksums and for a rescue. */
  public void keep(StoredFolder self, Predicate<String> isKept) {
    for (String name : self.names()) {
      if (isKept.test(name)) {
        keeper.remember(prefix + name, self.read(name, InputStream::readAllBytes));
      }
    }
  }

  /** Tries once to save. After a while of failures, the folder is rescued. */
  public void save() {
    keeper.save();
  }

  /** Returns once the files are at the destination or rescued. Fails if no disk takes them. */
  public void saveSomewhere() {
    Optional<BenchException> notInPlace = keeper.saveSomewhere();
    if (notInPlace.isPresent() && !isRescued()) {
      throw notInPlace.get();
    }
  }

  /**
   * Adds the checksums and saves for the last time. The outermost folder then fails unless it is at
   * the destination, with a message that says where it is.
   */
  public void finish() {
    remove(StoredFolder.PROGRESS);
    remove(StoredFolder.CHECKSUMS);
    put(StoredFolder.CHECKSUMS, checksums());
    keeper.recheck(prefix);
    if (prefix.isEmpty()) {
      keeper.close();
    } else {
      keeper.saveSomewhere();
    }
  }

  /** Returns what sha256sum prints for the folder's own files and its inner folders' checksums. */
  private String checksums() {
    StringBuilder lines = new StringBuilder();
    for (Map.Entry<String, byte[]> file : keeper.filesUnder(prefix).entrySet()) {
      if (isListedInChecksums(file.getKey())) {
        lines.append(Sha256.hex(file.getValue())).append("  ").append(file.getKey()).append('\n');
      }
    }
    return lines.toString();
  }

  /** Of the files in an inner folder, only that folder's own SHA256SUMS is listed. */
  private static boolean isListedInChecksums(String path) {
    List<String> parts = List.of(path.split("/", -1));
    for (int i = 0; i < parts.size() - 1; i++) {
      if (FolderKind.named(parts.get(i)).isPresent()) {
        return parts.subList(i + 1, parts.size()).equals(List.of(StoredFolder.CHECKSUMS));
      }
    }
    return true;
  }

  private static String nameOf(FolderKind kind, Instant started) {
    return kind.prefix + "-" + Text.stamp(started);
  }
}
