package gpubench.run.study;

import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsFile;
import gpubench.results.stored.Runs;
import gpubench.results.stored.StoredFolder;
import gpubench.results.stored.StudyStatus;
import gpubench.system.FolderLock;
import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Json;
import gpubench.text.SavedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A study's folder: its plan, a run folder for each point, and the tables and page drawn from them.
 */
final class StudyFolder implements AutoCloseable {
  // Readers pass over a hidden folder.
  private static final String UNFINISHED = ".unfinished";

  final StudyPlan plan;

  /** The study's folder under --out. Unlike {@link #path}, it stays the same during a rescue. */
  final Path destination;

  private final FolderWriter files;
  private final FolderLock lock;

  private StudyFolder(FolderWriter files, StudyPlan plan) {
    this.plan = plan;
    this.files = files;
    destination = files.path();
    try {
      Optional<FolderLock> taken = FolderLock.take(destination);
      if (taken.isEmpty()) {
        throw new UnavailableException(
            "another gpubench is still running %s. Let it finish, or stop it.", destination);
      }
      lock = taken.get();
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write to " + destination, e, "Use a writable copy of it.");
    }
  }

  static StudyFolder create(Path out, StudyPlan plan, Progress user) {
    FolderWriter files = FolderWriter.create(FolderKind.STUDY, out, Instant.now(), user);
    files.put(FolderKind.STUDY.mainFile, Json.pretty(plan));
    return new StudyFolder(files, plan);
  }

  /** Changes nothing in the folder yet, so that a refusal to resume leaves it as it was. */
  static StudyFolder open(Path path, StudyPlan plan, Progress user) {
    return new StudyFolder(FolderWriter.reopen(FolderKind.STUDY, path, user), plan);
  }

  static StudyPlan planIn(Path path) {
    Path file = path.resolve(FolderKind.STUDY.mainFile);
    try {
      String text = SavedText.decode(Files.readAllBytes(file));
      StudyPlan plan = Json.value(Json.parse(text), StudyPlan.class);
      if (plan.format() != StudyPlan.FORMAT
          || plan.packs().isEmpty()
          || Stream.of(plan.id(), plan.set(), plan.vary(), plan.options(), plan.cards())
              .anyMatch(Objects::isNull)) {
        throw new IllegalArgumentException("another format");
      }
      return plan;
    } catch (JsonProcessingException | IllegalArgumentException | NullPointerException e) {
      throw new BadInputException(
          "%s is damaged, or of a newer gpubench. Resume it with the gpubench that started it, or"
              + " start a new study.",
          file);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot resume " + path,
          e,
          "Give --resume a study-<date> folder, which holds " + FolderKind.STUDY.mainFile + ".");
    }
  }

  /**
   * Returns the folder that holds the latest files. That is the folder under --out, or its copy on
   * another disk while --out cannot be written.
   */
  Path path() {
    return files.path();
  }

  boolean isRescued() {
    return files.isRescued();
  }

  /**
   * Returns a point's parent folder, relative to the study's. The repeat has a folder of its own.
   */
  static String parentOf(StudyPoint point) {
    return point.repeat() ? StudyStatus.REPEAT : "";
  }

  FolderWriter newRun(StudyPoint point, Instant started) {
    return files.createInnerRun(parentOf(point), started);
  }

  /** Returns the stored runs that reached a verdict, each under its path relative to the study. */
  List<Runs.LoadedRun> finishedRuns() {
    List<Runs.LoadedRun> finished = new ArrayList<>();
    for (Map.Entry<String, StoredFolder> run : stored().inner().entrySet()) {
      String origin = Path.of(run.getKey()).toString();
      verdictOf(run.getValue())
          .ifPresent(result -> finished.add(new Runs.LoadedRun(origin, result)));
    }
    return finished;
  }

  /** Keeps the finished runs, and moves the others aside, since they will be measured again. */
  void keepOnly(List<Runs.LoadedRun> finished) {
    StoredFolder stored = stored();
    Set<String> kept = new HashSet<>(Set.of(FolderKind.STUDY.mainFile));
    for (Map.Entry<String, StoredFolder> run : stored.inner().entrySet()) {
      String path = run.getKey();
      if (finished.stream().anyMatch(each -> path.equals(each.origin() + "/"))) {
        run.getValue().names().forEach(name -> kept.add(path + name));
      } else {
        moveAside(destination.resolve(path));
      }
    }
    files.keep(stored, kept::contains);
  }

  void showProgress(List<String> lines) {
    files.put(StoredFolder.PROGRESS, String.join("\n", lines) + "\n");
    files.save();
  }

  /** Saves the tables and the page. The runs' origins are relative to the study. */
  void save(List<Runs.LoadedRun> runs) {
    putReports(StudyStatus.RUNNING, runs);
    files.save();
  }

  /** Saves for the last time, with checksums. Fails if the study had to be rescued. */
  void finish(String state, List<Runs.LoadedRun> runs) {
    putReports(state, runs);
    files.finish();
  }

  /** Adds the rows that results.md lacks, since a run adds none while the study is rescued. */
  void addLackingRows(List<Runs.LoadedRun> runs, Progress user) {
    for (Runs.LoadedRun run : runs) {
      Path runFolder = path().resolve(run.origin());
      ResultsFile results = new ResultsFile(runFolder.resolveSibling(""));
      if (run.result().isComplete() && !results.addRowOf(runFolder, true, user)) {
        return;
      }
    }
  }

  @Override
  public void close() {
    lock.close();
  }

  private void putReports(String state, List<Runs.LoadedRun> runs) {
    List<Run> notRun =
        runs.stream().filter(Runs.LoadedRun::isStandIn).map(Runs.LoadedRun::result).toList();
    files.put(StoredFolder.STATUS, StudyStatus.json(state, notRun));
    Report report = new Report(runs, Map.of());
    files.put("study.md", report.studyAsMarkdown());
    files.put("study.csv", report.studyAsCsv());
    files.put(Report.FILE, report.as(Report.Format.HTML));
  }

  private StoredFolder stored() {
    return FolderSearch.at(destination).getFirst();
  }

  /** Returns the result of a run that was complete or gave wrong results, and was saved whole. */
  private static Optional<Run> verdictOf(StoredFolder run) {
    try {
      Run result = run.results().getFirst();
      boolean ended = result.isComplete() || result.gaveWrongResults();
      return ended && run.names().contains(StoredFolder.CHECKSUMS)
          ? Optional.of(result)
          : Optional.empty();
    } catch (BenchException killedBeforeItSaved) {
      return Optional.empty();
    }
  }

  private void moveAside(Path run) {
    try {
      Path aside = Files.createDirectories(destination.resolve(UNFINISHED));
      Files.move(
          run,
          Folders.createNew(aside, String.valueOf(run.getFileName())),
          StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot move " + run + " aside", e, "Resume a writable copy of the study.");
    }
  }
}
