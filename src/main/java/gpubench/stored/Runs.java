package gpubench.stored;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.result.Run;
import gpubench.system.Folders;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the runs that a user names: a folder, result.json or zip, which may hold several. */
public final class Runs {
  private static final int MAX_DEPTH = 4;

  // What file managers leave behind is no part of a run.
  private static final Pattern LITTER =
      Pattern.compile("(?s)(.*/)?(\\.DS_Store|\\._[^/]*|Thumbs\\.db|desktop\\.ini|__MACOSX/.*)");

  private static final Pattern LEFT_BY_A_TOOL =
      Pattern.compile(
          "(?is)(\\.\\./)?(.*/)?((\\.[^./]|~\\$|#|@eaDir/|__pycache__/).*|Icon\\r"
              + "|ehthumbs\\.db|nohup\\.out)|.*(~|\\.(sw[a-p]|bak|tmp|save|ipynb)|:Zone\\.Identifier)");

  /** Fails unless every path holds runs that can be read. */
  public static void requireReadable(List<Path> paths) {
    load(paths);
  }

  /** One run's figures, and where they came from. */
  public record Loaded(String origin, Run result) {}

  private Runs() {}

  /** Returns the runs at that path, or fails if there are none. */
  public static List<StoredRun> at(Path path) {
    try {
      List<StoredRun> runs =
          Files.readAttributes(path, BasicFileAttributes.class).isDirectory()
              ? inFolder(path, MAX_DEPTH)
              : inFile(path);
      if (runs.isEmpty()) {
        throw Failure.BAD_INPUT.error(
            Text.oneLine(
                String.format(
                    "%s holds no run: it has no %s. %s",
                    path,
                    Run.FILE,
                    Folders.list(path, "*.{tar,tar.*,tgz}").stream()
                        .flatMap(file -> mistakeIn(file).stream())
                        .findFirst()
                        .orElse("Name a run's folder, result.json or zip."))));
      }
      return runs;
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot read " + Text.oneLine(path.toString()),
          e,
          "Name a run's folder, result.json or zip.");
    }
  }

  /** Each run once, in the order given. Refuses with a line for every file at fault. */
  public static List<Loaded> load(List<Path> paths) {
    Set<String> problems = new TreeSet<>();
    List<Loaded> loaded = load(paths, problems, problems);
    requireNone(problems);
    return loaded;
  }

  /**
   * Leaves out the runs that cannot be read, and adds why, unless no run is left or a path has
   * none.
   */
  public static List<Loaded> loadReadable(List<Path> paths, Set<String> leftOut) {
    Set<String> problems = new TreeSet<>();
    List<Loaded> loaded = load(paths, problems, leftOut);
    problems.addAll(loaded.isEmpty() ? leftOut : Set.of());
    requireNone(problems);
    return loaded;
  }

  private static List<Loaded> load(List<Path> paths, Set<String> absent, Set<String> unreadable) {
    Set<Run> seen = new HashSet<>();
    List<Loaded> loaded = new ArrayList<>();
    AtomicLong weight = new AtomicLong();
    for (Path path : paths) {
      for (StoredRun run :
          noting(Files.isRegularFile(path) ? unreadable : absent, () -> at(path))) {
        noting(unreadable, () -> run.results(weight::addAndGet)).stream()
            .filter(seen::add)
            .forEach(result -> loaded.add(new Loaded(run.title(), result)));
        if (weight.get() > Runtime.getRuntime().maxMemory() / 2) {
          throw Failure.OUT_OF_MEMORY.error(
              "the first %s runs already take half of Java's memory. Name fewer, or give Java more"
                  + " with -Xmx.",
              loaded.size());
        }
      }
    }
    return loaded;
  }

  private static void requireNone(Set<String> problems) {
    if (!problems.isEmpty()) {
      throw Failure.BAD_INPUT.error(String.join("\n", problems));
    }
  }

  public static Loaded loadOne(Path path) {
    List<Loaded> runs = load(List.of(path));
    if (runs.size() > 1) {
      throw Failure.BAD_INPUT.error(
          Text.oneLine(
              String.format(
                  "%s holds %s runs. Name one run's own folder, such as %s.",
                  path, runs.size(), runs.getLast().origin())));
    }
    return runs.getFirst();
  }

  /** Whether a viewer, an editor or a notebook has left that file in a run's folder. */
  static boolean isLeftByATool(String name) {
    return LEFT_BY_A_TOOL.matcher(name).matches();
  }

  static boolean isLitter(String name) {
    return LITTER.matcher(name).matches();
  }

  private static <T> List<T> noting(Set<String> problems, Supplier<List<T>> reading) {
    try {
      return reading.get();
    } catch (BenchException e) {
      problems.add(e.getMessage());
      return List.of();
    }
  }

  private static List<StoredRun> inFile(Path file) throws IOException {
    if (Files.isRegularFile(file) && RunZip.startsLikeOne(file)) {
      return RunZip.read(file);
    }
    Optional<String> mistake = mistakeIn(file);
    if (mistake.isPresent()) {
      throw Failure.BAD_INPUT.error(Text.oneLine(mistake.get()));
    }
    Path folder = file.getParent() == null ? Path.of(".") : file.getParent();
    return file.endsWith(Run.FILE) && isRunFolder(folder)
        ? List.of(ofFolder(folder))
        : List.of(new StoredRun(file.toString(), _ -> open(file)));
  }

  /** Says what to do with a file that people take for a run. */
  private static Optional<String> mistakeIn(Path file) {
    String name = String.valueOf(file.getFileName());
    if (name.matches("(?is).*\\.(tar(\\.\\w+)?|tgz|txz)")) {
      return Optional.of(
          file
              + " is a tar archive. Unpack it with 'tar -xf "
              + Text.shellWord(file.toString())
              + "', and name the folder.");
    }
    return Optional.of(
            file
                + " has only rows, without a run's figures. Name the folder that holds the"
                + " results-<date> folders, or one of those.")
        .filter(_ -> name.matches("(?is).*\\.md"));
  }

  private static List<StoredRun> inFolder(Path folder, int depth) throws IOException {
    if (isRunFolder(folder)) {
      return List.of(ofFolder(folder));
    }
    List<StoredRun> runs = new ArrayList<>();
    for (Path inner : Folders.list(folder, "[!.]*")) {
      if (Files.isDirectory(inner)) {
        runs.addAll(depth > 0 ? inFolder(inner, depth - 1) : List.of());
      } else if (Files.isRegularFile(inner) && inner.toString().matches("(?is).*\\.zip")) {
        runs.addAll(inNestedZip(inner));
      }
    }
    Path result = folder.resolve(Run.FILE);
    return runs.isEmpty() && Files.exists(result)
        ? List.of(new StoredRun(folder.toString(), "", List.of(Run.FILE), _ -> open(result)))
        : runs;
  }

  /** A refused zip becomes a run that cannot be read, so that the others are still looked at. */
  private static List<StoredRun> inNestedZip(Path zip) throws IOException {
    try {
      return RunZip.read(zip);
    } catch (BenchException refusal) {
      return List.of(
          new StoredRun(
              zip.toString(),
              _ -> {
                throw refusal;
              }));
    }
  }

  // A result.json or a run.log alone may be output that somebody redirected into a folder full of
  // other things.
  private static boolean isRunFolder(Path folder) throws IOException {
    Predicate<String> has = name -> Files.exists(folder.resolve(name));
    return StoredRun.FOLDER_NAME
            .matcher(String.valueOf(folder.toRealPath().getFileName()))
            .matches()
        || Stream.of(Run.FILE, "device.txt", Verifier.CHECKSUMS).filter(has).count() > 1;
  }

  static StoredRun ofFolder(Path folder) throws IOException {
    Path real = folder.toRealPath();
    try (Stream<Path> files = Files.walk(real, MAX_DEPTH)) {
      return new StoredRun(
          folder.toString(),
          String.valueOf(real.getFileName()),
          files
              .filter(file -> !Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS))
              .map(file -> real.relativize(file).toString())
              .filter(name -> !isLitter(name))
              .toList(),
          name -> open(inside(real, name)));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  // Otherwise a run that somebody sent could make an upload carry off any file.
  private static Path inside(Path folder, String name) throws IOException {
    if (!folder.resolve(name).toRealPath().startsWith(folder)) {
      throw new IOException("It is a link that leads out of the folder");
    }
    return folder.resolve(name);
  }

  private static InputStream open(Path file) throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) > StoredRun.MAX_FILE_MIB << 20) {
      throw new IOException("It is not a plain file of at most " + StoredRun.MAX_FILE_MIB + " MiB");
    }
    return Files.newInputStream(file);
  }
}
