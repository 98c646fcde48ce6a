package gpubench.run.study;

import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.pack.Pack;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsFile;
import gpubench.results.stored.Runs.LoadedRun;
import gpubench.results.stored.StoredFolder;
import gpubench.run.DeviceSession;
import gpubench.run.study.Schedule.ScheduledPoint;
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
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A study's folder: its plan, a run folder for each point, and the tables and page drawn from them.
 * It knows which points have run on which card, and which are still due. The runs' origins are
 * relative to the folder, because that moves if it has to be rescued.
 */
final class StudyFolder implements AutoCloseable {
  // Readers pass over a hidden folder.
  private static final String UNFINISHED = ".unfinished";

  /** The study's folder under --out. Unlike {@link #path}, it stays the same during a rescue. */
  final Path destination;

  private final FolderWriter files;
  private boolean everRescued;
  private final FolderLock lock;
  private final StudyPlan plan;
  private final StudyDevices devices;
  private final List<LoadedRun> runs = new CopyOnWriteArrayList<>();

  // Making a stand-in reads its pack, which is too slow to repeat for every point at each save.
  private final Map<List<Object>, Run> notRunByPointAndDevice = new ConcurrentHashMap<>();

  /** Changes nothing in the folder yet, so that a refusal to resume leaves it as it was. */
  StudyFolder(FolderWriter files, StudyPlan plan, StudyDevices devices) {
    this.plan = plan;
    this.files = files;
    this.devices = devices;
    destination = files.path();
    try {
      String busy =
          "another gpubench is still running " + destination + ". Let it finish, or stop it.";
      lock = FolderLock.take(destination).orElseThrow(() -> new UnavailableException(busy));
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write to " + destination, e, "Use a writable copy of it.");
    }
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

  /** Returns a point's parent folder, relative to the study's. The repeat has its own. */
  static String parentOf(StudyPoint point) {
    return point.repeat() ? StoredFolder.REPEAT : "";
  }

  FolderWriter newRun(StudyPoint point, Instant started) {
    return files.createInnerRun(parentOf(point), started);
  }

  /** Keeps the finished runs, and moves the others aside, since they will be measured again. */
  private void keepOnlyTheFinished() {
    StoredFolder stored = stored();
    Set<String> kept = new HashSet<>(Set.of(FolderKind.STUDY.mainFile));
    for (Map.Entry<String, StoredFolder> run : stored.inner().entrySet()) {
      String path = run.getKey();
      if (runs.stream().anyMatch(each -> path.equals(each.origin() + "/"))) {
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

  /** Saves the tables and the page. */
  void save() {
    putReports(StoredFolder.RUNNING);
    files.save();
  }

  /** Saves for the last time, with checksums. Fails if the study had to be rescued. */
  void finish(String state, Progress user) {
    try {
      putReports(state);
      files.finish();
    } finally {
      if (everRescued || files.isRescued()) {
        addLackingRows(user);
      }
    }
  }

  /** Adds the rows that results.md lacks, since a run adds none while the study is rescued. */
  private void addLackingRows(Progress user) {
    for (LoadedRun run : runs) {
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

  /** Takes over the finished runs. Returns warnings, or throws, if conditions have changed. */
  Set<String> resume() {
    for (Map.Entry<String, StoredFolder> run : stored().inner().entrySet()) {
      String origin = Path.of(run.getKey()).toString();
      verdictOf(run.getValue()).ifPresent(result -> runs.add(new LoadedRun(origin, result)));
    }
    Set<String> warnings = new LinkedHashSet<>();
    for (ScheduledPoint entry : devices.schedule.entries) {
      for (DeviceSession session : devices.sessionsFor(entry)) {
        Run planned = planned(entry, place(entry), session);
        for (Run finished : runsOn(session, entry, false)) {
          warnings.addAll(plan.compare(finished, planned));
        }
      }
    }
    keepOnlyTheFinished();
    return warnings;
  }

  /** Adds a run that has just ended, or the stand-in for one that could not start. */
  void add(LoadedRun run) {
    String parent = parentOf(StudyPoint.of(run.result()).orElseThrow());
    String origin = run.isStandIn() ? "" : parent + Path.of(run.origin()).getFileName();
    runs.add(new LoadedRun(origin, run.result()));
    everRescued |= files.isRescued();
  }

  List<LoadedRun> endedRuns() {
    return runs;
  }

  /** Returns the runs in the grid's order, with a stand-in for each point that has not run. */
  List<LoadedRun> withStandIns() {
    List<LoadedRun> all = new ArrayList<>(runs);
    for (ScheduledPoint entry : devices.schedule.entries) {
      for (DeviceSession session : dueOn(entry, false)) {
        Run notRun =
            notRunByPointAndDevice.computeIfAbsent(
                List.of(entry.point().number(), session.device),
                _ -> planned(entry, place(entry), session).endedAs(Run.NOT_RUN, null));
        all.add(new LoadedRun("", notRun));
      }
    }
    all.sort(Comparator.comparing(LoadedRun::result, StudyPoint.GRID_ORDER));
    return all;
  }

  /** Returns the run that would be made for a point now, before any of its work. */
  Run planned(ScheduledPoint entry, StudyPoint place, DeviceSession session) {
    return entry.preview().as(place, destination).start(session.device, devices.clock.now());
  }

  /** Returns the sessions in which the point, or its repeat, has yet to run. */
  List<DeviceSession> dueOn(ScheduledPoint entry, boolean repeat) {
    return devices.sessionsFor(entry).stream()
        .filter(session -> runsOn(session, entry, repeat).isEmpty())
        .toList();
  }

  List<Run> runsOf(ScheduledPoint entry, boolean repeat) {
    return matching(point -> point.point() == entry.point().number() && point.repeat() == repeat);
  }

  boolean hasARepeat() {
    return !matching(StudyPoint::repeat).isEmpty();
  }

  /** Returns what a point's result.json says about its place in the study. */
  StudyPoint place(ScheduledPoint entry) {
    GridPoint point = entry.point();
    boolean sizeIsGiven = entry.preview().options().datasetMib() != null;
    return new StudyPoint(
        plan.id(),
        point.number(),
        point.title(),
        entry.asMeasured(point.ownValues()),
        false,
        entry.asMeasured(point.set()),
        sizeIsGiven ? entry.preview().datasetMib() : null,
        packSha256(point.base()),
        devices.schedule.requirements);
  }

  /**
   * Returns null in a study that an earlier gpubench began, which stored no such digest, so that
   * old and new points share their curves. A pack whose kernels have changed since gets its digest.
   */
  private @Nullable String packSha256(Pack pack) {
    boolean begunWithout = !matching(point -> point.packSha256() == null).isEmpty();
    return begunWithout && plan.beganWith(pack.sha256()) ? null : pack.sha256();
  }

  List<Run> runsOn(DeviceSession session, ScheduledPoint entry, boolean repeat) {
    // A lone card may have had another number before the study was resumed.
    boolean onlyCard = devices.sessionsFor(entry).size() == 1;
    return runsOf(entry, repeat).stream()
        .filter(run -> onlyCard || run.device().index() == session.device.index())
        .toList();
  }

  private List<Run> matching(Predicate<StudyPoint> place) {
    return runs.stream()
        .map(LoadedRun::result)
        .filter(run -> StudyPoint.of(run).filter(place).isPresent())
        .toList();
  }

  private void putReports(String state) {
    List<LoadedRun> all = withStandIns();
    List<Run> notRun = all.stream().filter(LoadedRun::isStandIn).map(LoadedRun::result).toList();
    files.put(StoredFolder.STATUS, StoredFolder.studyStatus(state, notRun));
    Report report = new Report(all, Map.of());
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
      boolean whole = run.names().contains(StoredFolder.CHECKSUMS);
      return ended && whole ? Optional.of(result) : Optional.empty();
    } catch (BenchException killedBeforeItSaved) {
      return Optional.empty();
    }
  }

  private void moveAside(Path run) {
    try {
      Path aside = Files.createDirectories(destination.resolve(UNFINISHED));
      Path place = Folders.createNew(aside, String.valueOf(run.getFileName()));
      Files.move(run, place, StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot move " + run + " aside", e, "Resume a writable copy of the study.");
    }
  }
}
