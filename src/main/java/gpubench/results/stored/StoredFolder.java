package gpubench.results.stored;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Run;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * The folder of one run, study, memory map or fleet, on a disk or inside a zip.
 *
 * <p>{@link FolderWriter} writes such folders and {@link FolderSearch} finds them. A study holds
 * the folders of its runs, and a fleet those of its hosts' runs or studies. These are its
 * <i>inner</i> folders. A folder's SHA256SUMS lists its own files and the SHA256SUMS of each inner
 * folder, so a lost inner folder shows too. All file names here are relative, with slashes.
 */
public final class StoredFolder {
  public static final String CHECKSUMS = "SHA256SUMS";
  public static final String STATUS = "status.json";
  public static final String ROW = "row.md";
  public static final String PROGRESS = "progress.txt";

  // Hidden files, and what editors, notebooks and file managers leave in a folder.
  private static final Pattern LITTER =
      Pattern.compile(
          "(?is)(.*/)?((\\.|~\\$|#).*|(@eaDir|__pycache__|__MACOSX)(/.*)?|Icon\\r"
              + "|(eh)?thumbs\\.db|desktop\\.ini|nohup\\.out)"
              + "|.*(~|\\.(sw[a-p]|bak|tmp|save|ipynb)|:Zone\\.Identifier)");

  /** Opens one of the files. */
  interface Reader {
    InputStream open(String name) throws IOException;
  }

  private final FolderKind kind;
  private final String title;
  private final String folderName;
  private final SortedSet<String> names;
  private final Map<String, StoredFolder> innerByPath;
  private final Reader reader;
  private final boolean lone;
  private @Nullable JsonNode status;
  // Soft, because 'verify' may go through more runs than the heap can hold.
  private SoftReference<List<Run>> parsedRuns = new SoftReference<>(null);

  StoredFolder(
      FolderKind kind,
      Directory directory,
      Collection<String> names,
      Map<String, StoredFolder> innerByPath) {
    this(kind, directory.title(), directory.name(), names, innerByPath, directory::open, false);
  }

  private StoredFolder(
      FolderKind kind,
      String title,
      String folderName,
      Collection<String> names,
      Map<String, StoredFolder> innerByPath,
      Reader reader,
      boolean lone) {
    this.kind = kind;
    this.title = Text.oneLine(title);
    this.folderName = folderName;
    this.names = new TreeSet<>(names);
    this.innerByPath = innerByPath;
    this.reader = reader;
    this.lone = lone;
  }

  /** Stands for a result.json that has no folder, under any name. */
  static StoredFolder ofLoneResult(String title, Reader reader) {
    return new StoredFolder(FolderKind.RUN, title, "", List.of(Run.FILE), Map.of(), reader, true);
  }

  /** Whether readers ignore the file. Takes a name, or a relative path with slashes. */
  static boolean isLitter(String path) {
    return LITTER.matcher(path).matches();
  }

  public FolderKind kind() {
    return kind;
  }

  /** Returns its place, as messages name it. */
  public String title() {
    return title;
  }

  /** Returns the name that gpubench gave it, or empty if it has been renamed. */
  public Optional<String> originalName() {
    return FolderKind.named(folderName).isPresent() ? Optional.of(folderName) : Optional.empty();
  }

  /** Returns the names of its files and those of its inner folders, without litter. */
  public SortedSet<String> names() {
    return names;
  }

  /** Returns the stored folders directly inside it, by their relative paths. */
  public Map<String, StoredFolder> inner() {
    return innerByPath;
  }

  /** Returns the stored folders at any depth inside it, and then itself. */
  public Stream<StoredFolder> withInner() {
    return Stream.concat(
        innerByPath.values().stream().flatMap(StoredFolder::withInner), Stream.of(this));
  }

  /** Whether it is a result with no folder, and so with no checksums and no row. */
  public boolean isLone() {
    return lone;
  }

  /** Returns a run's result, or several from a file that {@code --device all --json} printed. */
  public List<Run> results() {
    List<Run> runs = parsedRuns.get();
    if (runs == null) {
      runs = ResultReader.all(json(Run.FILE), describe(Run.FILE));
      parsedRuns = new SoftReference<>(runs);
    }
    return runs;
  }

  /** Returns the figures of a memory map. */
  public MemoryMapFile memoryMap() {
    return ResultReader.record(json(kind.mainFile), MemoryMapFile.class, describe(kind.mainFile));
  }

  /**
   * Returns a study's stand-ins for the points that have no run folder. See {@link StudyStatus}.
   */
  List<Run> pointsWithoutAFolder() {
    return status()
        .path(StudyStatus.WITHOUT_A_FOLDER)
        .valueStream()
        .map(point -> ResultReader.of(point, describe(STATUS)))
        .toList();
  }

  /** Returns the document that says how far the work got. A study by an older gpubench has none. */
  JsonNode status() {
    if (status == null) {
      boolean hasNone = kind == FolderKind.STUDY && !names.contains(STATUS);
      status = hasNone ? Json.object() : json(kind.statusFile());
    }
    return status;
  }

  /**
   * Whether the gpubench that wrote this folder checksums every file. Older versions gave a memory
   * map and a fleet no checksums, and did not cover all files of a study. Their status has no field
   * "gpubench".
   */
  boolean hasFullChecksums() {
    return kind == FolderKind.RUN || status().has("gpubench");
  }

  JsonNode json(String name) {
    return read(name, stream -> ResultReader.tree(stream, describe(name)));
  }

  /** Gives the file as a stream, since a small zip may hold large ones. */
  <T> T read(String name, IOFunction<InputStream, T> reading) {
    try {
      if (!names.contains(name)) {
        throw new NoSuchFileException(name);
      }
      try (InputStream stream = reader.open(name)) {
        return reading.apply(stream);
      }
    } catch (IOException e) {
      throw new BadInputException(
          "cannot read " + describe(name), e, "Copy the " + kind.noun + " again.");
    }
  }

  private String describe(String name) {
    return lone ? title : title + "/" + Text.oneLine(name);
  }
}
