package gpubench.study;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.option.Patience;
import gpubench.report.Report;
import gpubench.result.StudyPoint;
import gpubench.stored.Runs;
import gpubench.stored.StoredStudy;
import gpubench.stored.Verifier;
import gpubench.system.AtomicFile;
import gpubench.system.FolderLock;
import gpubench.system.Folders;
import gpubench.text.Json;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A study's folder: its plan, a run folder for each point, and the tables and page drawn from them.
 */
final class StudyFolder implements AutoCloseable {
  private static final String REPEAT = "repeat";
  // Readers of runs pass over a hidden folder.
  private static final String UNFINISHED = ".unfinished";
  private static final String PROGRESS = "progress.txt";

  final Path path;
  final StudyPlan plan;
  private final FolderLock lock;

  private StudyFolder(Path path, StudyPlan plan) throws IOException {
    this.plan = plan;
    this.path = path;
    lock =
        FolderLock.take(path)
            .orElseThrow(
                () ->
                    Failure.UNAVAILABLE.error(
                        "another gpubench is still running "
                            + path
                            + ". Let it finish, or stop it."));
  }

  static StudyFolder create(Path out, StudyPlan plan) {
    try {
      Path path =
          Folders.createNew(
              Files.isDirectory(out) ? out : Files.createDirectories(out),
              "study-" + Text.stamp(Instant.now()));
      AtomicFile.replace(path.resolve(StoredStudy.PLAN), Json.pretty(plan).getBytes(UTF_8));
      return new StudyFolder(path, plan);
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot make a study's folder in " + out, e, "Give --out a writable folder.");
    }
  }

  static StudyFolder open(Path path, StudyPlan plan) {
    try {
      return new StudyFolder(path, plan);
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error("cannot write to " + path, e, "Resume a writable copy of it.");
    }
  }

  static StudyPlan planIn(Path path) {
    try {
      StudyPlan plan =
          Json.value(
              Json.parse(SavedText.decode(Files.readAllBytes(path.resolve(StoredStudy.PLAN)))),
              StudyPlan.class);
      if (plan.format() != StudyPlan.FORMAT
          || plan.packs().isEmpty()
          || Stream.of(plan.id(), plan.set(), plan.vary(), plan.options(), plan.cards())
              .anyMatch(Objects::isNull)) {
        throw new IllegalArgumentException("another format");
      }
      return plan;
    } catch (JsonProcessingException | IllegalArgumentException | NullPointerException e) {
      throw Failure.BAD_INPUT.error(
          "%s is damaged, or of a newer gpubench. Resume it with the gpubench that started it, or"
              + " start a new study.",
          path.resolve(StoredStudy.PLAN));
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot resume " + path,
          e,
          "Give --resume a study-<date> folder, which holds " + StoredStudy.PLAN + ".");
    }
  }

  /** The repeat lies apart, so that the folder's own runs are its points. */
  Path parentOf(StudyPoint point) {
    return point.repeat() ? path.resolve(REPEAT) : path;
  }

  /** Waits for a folder that is away. Making it anew would hide the points that it holds. */
  void prepareFor(StudyPoint point) {
    try {
      Patience.retry(
          Patience.forAFileSystem(),
          () -> {
            Files.size(path.resolve(StoredStudy.PLAN));
            if (!Files.isDirectory(parentOf(point))) {
              Files.createDirectory(parentOf(point));
            }
          });
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot write to " + path, e, "Go on with --resume once it is back.");
    }
  }

  /** Returns the runs that reached a verdict, and moves the others aside to be measured again. */
  List<Runs.Loaded> finishedRuns() {
    List<Runs.Loaded> finished = new ArrayList<>();
    for (Path run : runFolders()) {
      Optional<Runs.Loaded> whole = withAVerdict(run);
      whole.ifPresent(finished::add);
      try {
        if (whole.isEmpty()) {
          Files.move(
              run,
              Folders.createNew(
                  Files.createDirectories(path.resolve(UNFINISHED)),
                  String.valueOf(run.getFileName())),
              StandardCopyOption.REPLACE_EXISTING);
        }
      } catch (IOException e) {
        throw Failure.BAD_INPUT.error(
            "cannot move " + run + " aside", e, "Resume a writable copy of the study.");
      }
    }
    return finished;
  }

  void showProgress(List<String> lines) throws IOException {
    write(PROGRESS, String.join("\n", lines) + "\n");
  }

  void writeReports(List<Runs.Loaded> runs) throws IOException {
    Folders.discard(path.resolve(PROGRESS));
    List<Runs.Loaded> local =
        runs.stream()
            .map(
                run ->
                    new Runs.Loaded(
                        Path.of(run.origin()).startsWith(path)
                            ? path.relativize(Path.of(run.origin())).toString()
                            : run.origin(),
                        run.result()))
            .toList();
    Report report = new Report(local, Map.of());
    write("study.md", report.studyAsMarkdown());
    write("study.csv", report.studyAsCsv());
    write(Report.FILE, report.as(Report.Format.HTML));
    // Each run's own list stands for its files, so that a missing point shows too.
    List<Path> listed =
        Stream.concat(
                Stream.of(StoredStudy.PLAN, "study.md", "study.csv", Report.FILE)
                    .map(path::resolve),
                runFolders().stream()
                    .map(run -> run.resolve(Verifier.CHECKSUMS))
                    .filter(Files::exists))
            .toList();
    Map<String, byte[]> contentByName = new LinkedHashMap<>();
    for (Path file : listed) {
      contentByName.put(path.relativize(file).toString(), Files.readAllBytes(file));
    }
    write(Verifier.CHECKSUMS, Verifier.checksums(contentByName));
  }

  @Override
  public void close() {
    lock.close();
  }

  private List<Path> runFolders() {
    return Stream.of(path, path.resolve(REPEAT))
        .flatMap(parent -> Folders.list(parent, "results-*").stream())
        .filter(Files::isDirectory)
        .toList();
  }

  private static Optional<Runs.Loaded> withAVerdict(Path run) {
    try {
      return Optional.of(Runs.loadOne(run))
          .filter(
              loaded ->
                  Files.exists(run.resolve(Verifier.CHECKSUMS))
                      && (loaded.result().isComplete() || loaded.result().gaveWrongResults()));
    } catch (BenchException killedBeforeItSaved) {
      return Optional.empty();
    }
  }

  private void write(String name, String text) throws IOException {
    AtomicFile.replace(path.resolve(name), text.getBytes(UTF_8));
  }
}
