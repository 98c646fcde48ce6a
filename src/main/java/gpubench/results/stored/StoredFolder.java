package gpubench.results.stored;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Run;
import gpubench.results.health.Health;
import gpubench.system.Version;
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
 * The folder of one run, study, memory map, health check or fleet, on a disk or inside a zip.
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

  /** A study's subfolder for the repeat of its first point. */
  public static final String REPEAT = "repeat/";

  // The states in the status.json of a study or a fleet.
  public static final String RUNNING = "running";
  public static final String INTERRUPTED = "interrupted";
  public static final String ENDED = "ended";

  private static final String WITHOUT_A_FOLDER = "points_without_a_folder";

  // Hidden files, and what editors, notebooks and file managers leave in a folder.
  private static final Pattern LITTER =
      Pattern.compile(
          "(?is)(.*/)?((\\.|~\\$|#).*|(@eaDir|__pycache__|__MACOSX)(/.*)?|Icon\\r"
              + "|(eh)?thumbs\\.db|desktop\\.ini|nohup\\.out)"
              + "|.*(~|\\.(sw[a-p]|bak|tmp|save|ipynb)|:Zone\\.Identifier)");

  private final FolderKind kind;
  private final String title;
  private final @Nullable String folderName;
  private final SortedSet<String> names;
  private final Map<String, StoredFolder> innerByPath;
  private final IOFunction<String, InputStream> opener;
  private @Nullable JsonNode status;
  // Soft, because 'verify' may go through more runs than the heap can hold.
  private SoftReference<List<Run>> parsedRuns = new SoftReference<>(null);

  /** {@code folderName} is null for a result.json that has no folder. It may have any name. */
  StoredFolder(
      FolderKind kind,
      String title,
      @Nullable String folderName,
      Collection<String> names,
      Map<String, StoredFolder> innerByPath,
      IOFunction<String, InputStream> opener) {
    this.kind = kind;
    this.title = Text.oneLine(title);
    this.folderName = folderName;
    this.names = new TreeSet<>(names);
    this.innerByPath = innerByPath;
    this.opener = opener;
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
    return Optional.ofNullable(folderName).filter(name -> FolderKind.named(name).isPresent());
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
    return folderName == null;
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

  public Health health() {
    return ResultReader.record(json(kind.mainFile), Health.class, describe(kind.mainFile));
  }

  /**
   * Returns the text of a study's status.json, which tells of the points that have no run folder.
   * Such a point was not reached, or failed before its run began. It is stored as a
   * <i>stand-in</i>: a result with the status "not-run" or "failed" and no figures. Reports then
   * give it a row like any other point's.
   */
  public static String studyStatus(String state, List<Run> standIns) {
    ObjectNode json =
        Json.object().put("gpubench", Version.current().version()).put("state", state);
    json.putArray(WITHOUT_A_FOLDER).addAll(standIns.stream().map(Run::json).toList());
    return Json.pretty(json);
  }

  /** Returns the stand-ins that {@link #studyStatus} stored. */
  List<Run> pointsWithoutAFolder() {
    JsonNode points = status().path(WITHOUT_A_FOLDER);
    return points.valueStream().map(point -> ResultReader.of(point, describe(STATUS))).toList();
  }

  /** Returns the document that says how far the work got. A study by an older gpubench has none. */
  JsonNode status() {
    if (status == null) {
      boolean hasNone = kind == FolderKind.STUDY && !names.contains(STATUS);
      status = hasNone ? Json.object() : json(kind.holdsOthers() ? STATUS : kind.mainFile);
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
  public <T> T read(String name, IOFunction<InputStream, T> reading) {
    try {
      if (!names.contains(name)) {
        throw new NoSuchFileException(name);
      }
      try (InputStream stream = opener.apply(name)) {
        return reading.apply(stream);
      }
    } catch (IOException e) {
      String fix = "Copy the " + kind.noun + " again.";
      throw new BadInputException("cannot read " + describe(name), e, fix);
    }
  }

  private String describe(String name) {
    return isLone() ? title : title + "/" + Text.oneLine(name);
  }
}
