package gpubench.run.study;

import static java.util.Objects.requireNonNull;

import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.results.PackId;
import gpubench.results.Preparation;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.Runs;
import gpubench.results.stored.StudyStatus;
import gpubench.run.Benchmark;
import gpubench.run.DeviceLock;
import gpubench.run.DeviceSession;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunPlan;
import gpubench.system.Progress;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures a study's points one after another, and then the first again. */
public final class Study implements AutoCloseable {
  private final Schedule schedule;
  private final StudyFolder folder;
  private final Progress user;
  private final Map<DeviceChoice, List<DeviceSession>> processes;
  // The runs' origins are relative to the study's folder, which may move in a rescue.
  private final List<Runs.LoadedRun> runs = new CopyOnWriteArrayList<>();
  // Making a stand-in reads its pack, which is too slow to repeat for every point at each save.
  private final Map<List<Object>, Runs.LoadedRun> notRunByPointAndDevice =
      new ConcurrentHashMap<>();
  private final List<BenchException> failures = new ArrayList<>();
  private final LatestReference references = new LatestReference();
  private @Nullable Benchmark current;
  private boolean ended;
  private boolean everRescued;
  private int keptDataset;

  private Study(
      Schedule schedule,
      StudyFolder folder,
      Map<DeviceChoice, List<DeviceSession>> processes,
      Progress user) {
    this.schedule = schedule;
    this.folder = folder;
    this.processes = processes;
    this.user = user;
  }

  public static Study create(
      StudyPlan plan, Schedule schedule, Path out, ChildStarter starter, Progress user) {
    FolderWriter.requireUsableOut(out);
    Map<DeviceChoice, List<DeviceSession>> processes =
        Cards.choose(schedule, List.of(), starter, user);
    return new Study(
        schedule, StudyFolder.create(out, plan.on(Cards.of(processes)), user), processes, user);
  }

  /** Refuses a changed pack, another card, and conditions unlike those of the finished points. */
  public static Study resume(
      Path path, Function<StudyPlan, Schedule> scheduler, ChildStarter starter, Progress user) {
    StudyPlan plan = StudyFolder.planIn(path);
    Schedule schedule = scheduler.apply(plan);
    Map<DeviceChoice, List<DeviceSession>> processes =
        Cards.choose(schedule, plan.cards(), starter, user);
    if (!Cards.of(processes).equals(plan.cards())) {
      throw new BadInputException(
          "the study began on another card, %s, and this is %s. Resume it there, or start a new"
              + " study.",
          Cards.named(plan.cards()), Cards.named(Cards.of(processes)));
    }
    Study study = new Study(schedule, StudyFolder.open(path, plan, user), processes, user);
    try {
      study.runs.addAll(study.folder.finishedRuns());
      study.requireLikeConditions();
      study.folder.keepOnly(study.runs);
    } catch (BenchException e) {
      study.close();
      throw e;
    }
    study.runs.stream()
        .map(Runs.LoadedRun::result)
        .filter(Run::gaveWrongResults)
        .forEach(
            run ->
                study.failures.add(
                    new WrongResultsException(Objects.toString(run.error(), run.status()))));
    return study;
  }

  /** Fails if a point has failed, or if the study could not be saved where it was asked to be. */
  public void run() {
    DeviceLock.keepBetweenRuns(true);
    List<BenchException> notInPlace = new ArrayList<>();
    try {
      save();
      measureAll();
    } finally {
      processes.values().forEach(each -> each.forEach(DeviceSession::close));
      finish(StudyStatus.ENDED).ifPresent(notInPlace::add);
    }
    BenchException.throwTogether(
        Stream.concat(failureOfThePoints().stream(), notInPlace.stream()).toList());
  }

  private void measureAll() {
    List<Schedule.Entry> due =
        schedule.entries.stream().filter(entry -> !dueOn(entry, false).isEmpty()).toList();
    DeviceInfo device = processes.values().iterator().next().getFirst().device;
    double repeatSeconds =
        runs.stream().anyMatch(run -> isOf(run, point -> point.repeat()))
            ? 0
            : Schedule.seconds(schedule.repeatSketch(), device);
    double seconds =
        due.stream().mapToDouble(entry -> Schedule.seconds(entry.sketch(), device)).sum()
            + repeatSeconds;
    int all = schedule.entries.size();
    processes.values().iterator().next().forEach(process -> process.device.announce(user));
    user.note("study folder: " + folder.destination);
    user.note(
        String.format(
            "study: %s%s, and the first again for the drift; about %s in all",
            Text.count(due.size(), "point", "points"),
            due.size() == all ? "" : " left of " + all,
            Text.duration(Math.round(seconds))));

    StudyProgress progress = new StudyProgress(user, seconds);
    for (int i = 0; i < due.size(); i++) {
      Schedule.Entry entry = due.get(i);
      Schedule.Entry next = i + 1 < due.size() ? due.get(i + 1) : schedule.entries.getFirst();
      progress.begin(
          (all - due.size() + i + 1) + "/" + all + " " + title(entry),
          Schedule.seconds(entry.sketch(), device));
      measure(
          entry,
          place(entry),
          next.dataset() == entry.dataset(),
          pack -> schedule.point(pack, entry.first()),
          progress);
    }
    firstWithARate().ifPresent(entry -> repeat(entry, progress, repeatSeconds));
  }

  /** Ends the run in hand and the study, and returns what to tell the user. */
  public synchronized List<String> interrupt() {
    if (ended) {
      return List.of();
    }
    if (current != null) {
      current.interrupt();
      record(current.results().stream().filter(run -> !run.origin().isEmpty()).toList());
    }
    List<String> lines = new ArrayList<>();
    finish(StudyStatus.INTERRUPTED).ifPresent(e -> lines.add("warning: " + e.getMessage()));
    lines.add(
        "interrupted: the finished points are kept. To go on, use: gpubench study --resume "
            + Shell.word(folder.path().toString()));
    return lines;
  }

  public Path path() {
    return folder.path();
  }

  /** Returns the runs, the repeat included, and a stand-in for each point that has none. */
  public List<Runs.LoadedRun> runs() {
    return runsAndStandIns().stream()
        .map(
            run ->
                run.isStandIn()
                    ? run
                    : new Runs.LoadedRun(path().resolve(run.origin()).toString(), run.result()))
        .toList();
  }

  @Override
  public void close() {
    DeviceLock.keepBetweenRuns(false);
    folder.close();
  }

  private void requireLikeConditions() {
    Set<String> warnings = new LinkedHashSet<>();
    for (Schedule.Entry entry : schedule.entries) {
      for (DeviceSession process : requireNonNull(processes.get(entry.sketch().devices()))) {
        Run planned =
            entry
                .sketch()
                .as(place(entry), folder.destination)
                .start(process.device, Instant.now());
        for (Run finished : runsOn(process, entry, false)) {
          warnings.addAll(Resumption.check(finished, planned, folder.plan));
        }
      }
    }
    warnings.forEach(warning -> user.note("warning: " + Text.oneLine(warning)));
  }

  /** The kernel is tuned as it was then, so that the two rates differ by the drift alone. */
  private void repeat(Schedule.Entry entry, StudyProgress progress, double seconds) {
    if (!dueOn(entry, true).isEmpty()) {
      List<String> variants =
          runsOf(entry, false).stream()
              .flatMap(run -> run.result(Preparation.class).chosenVariant().stream())
              .distinct()
              .toList();
      progress.begin("again " + title(entry), Math.max(1, seconds));
      measure(
          entry,
          place(entry).repeated(),
          false,
          pack ->
              schedule.repeat(
                  pack, variants.stream().findFirst().filter(_ -> variants.size() == 1)),
          progress);
    }
  }

  private void measure(
      Schedule.Entry entry,
      StudyPoint place,
      boolean keepTheDataset,
      Function<Pack, RunPlan> planner,
      StudyProgress progress) {
    List<DeviceSession> due = dueOn(entry, place.repeat());
    // A process that stayed holds memory, and may hold another dataset.
    processes.values().stream()
        .flatMap(List::stream)
        .filter(process -> !due.contains(process) || entry.dataset() != keptDataset)
        .forEach(DeviceSession::close);
    keptDataset = entry.dataset();
    due.forEach(
        process ->
            process.stayAfterTheRun(keepTheDataset && Schedule.canShare(entry.sketch().pack())));
    Benchmark benchmark = null;
    List<Runs.LoadedRun> made;
    try {
      folder.showProgress(progress.forAFleet());
      progress.working(Progress.Activity.of("computing the vectors"));
      RunPlan plan =
          planner
              .apply(Revision.of(entry.point().base(), entry.point().assignments(), references))
              .as(place, folder.destination.resolve(StudyFolder.parentOf(place)));
      benchmark = new Benchmark(plan, due, started -> folder.newRun(place, started), progress);
      begin(benchmark);
      benchmark.run();
      made = benchmark.results();
    } catch (RuntimeException e) {
      BenchException error = BenchException.from(e);
      failures.add(error);
      made =
          benchmark != null
              ? benchmark.results()
              : due.stream()
                  .map(process -> standIn(entry, place, process, Run.FAILED, error.getMessage()))
                  .toList();
    }
    if (record(made)) {
      progress.end(made.stream().map(run -> outcome(run.result(), due.size() > 1)).toList());
      save();
    }
    // The references' caches are large, and Java would let many of them pile up.
    System.gc();
  }

  private synchronized void begin(Benchmark benchmark) {
    if (ended) {
      throw new StoppedException("interrupted");
    }
    current = benchmark;
  }

  /** Adds the runs of the point in hand. Returns false if an interruption has ended the study. */
  private synchronized boolean record(List<Runs.LoadedRun> made) {
    current = null;
    if (ended) {
      return false;
    }
    for (Runs.LoadedRun run : made) {
      String origin =
          run.isStandIn()
              ? ""
              : StudyFolder.parentOf(StudyPoint.of(run.result()).orElseThrow())
                  + Path.of(run.origin()).getFileName();
      runs.add(new Runs.LoadedRun(origin, run.result()));
    }
    everRescued |= folder.isRescued();
    return true;
  }

  private synchronized void save() {
    if (!ended) {
      folder.save(runsAndStandIns());
    }
  }

  /** Returns an error if the study's files had to be rescued, and are not back in place. */
  private synchronized Optional<BenchException> finish(String state) {
    if (ended) {
      return Optional.empty();
    }
    ended = true;
    try {
      folder.finish(state, runsAndStandIns());
      return Optional.empty();
    } catch (BenchException notInPlace) {
      return Optional.of(notInPlace);
    } finally {
      if (everRescued || folder.isRescued()) {
        folder.addLackingRows(runs, user);
      }
    }
  }

  private Optional<BenchException> failureOfThePoints() {
    return failures.stream()
        .max(BenchException.bySeverity())
        .map(
            gravest ->
                gravest.withMessage(
                    "%s of the study's %s runs failed: %s",
                    runs.stream().filter(run -> !run.result().isComplete()).count(),
                    runs.size(),
                    gravest.firstLine()));
  }

  /** The result is in the grid's order. */
  private List<Runs.LoadedRun> runsAndStandIns() {
    List<Runs.LoadedRun> all = new ArrayList<>(runs);
    for (Schedule.Entry entry : schedule.entries) {
      for (DeviceSession process : dueOn(entry, false)) {
        all.add(
            notRunByPointAndDevice.computeIfAbsent(
                List.of(entry.point().number(), process.device),
                _ -> standIn(entry, place(entry), process, Run.NOT_RUN, null)));
      }
    }
    all.sort(Comparator.comparing(Runs.LoadedRun::result, StudyPoint.GRID_ORDER));
    return all;
  }

  private Runs.LoadedRun standIn(
      Schedule.Entry entry,
      StudyPoint place,
      DeviceSession process,
      String status,
      @Nullable String error) {
    Run planned = entry.sketch().as(place, folder.destination).start(process.device, Instant.now());
    return new Runs.LoadedRun("", planned.endedAs(status, error));
  }

  private static String outcome(Run run, boolean withLabel) {
    return (withLabel ? Text.oneLine(run.label()) + ": " : "")
        + run.rate()
            .filter(_ -> run.isComplete())
            .map(Rate::inWords)
            .orElse(
                run.status()
                    + ": "
                    + Objects.toString(run.error(), "").lines().findFirst().orElse(""));
  }

  private Optional<Schedule.Entry> firstWithARate() {
    return schedule.entries.stream()
        .filter(entry -> runsOf(entry, false).stream().anyMatch(Run::isComplete))
        .findFirst();
  }

  private List<DeviceSession> dueOn(Schedule.Entry entry, boolean repeat) {
    return requireNonNull(processes.get(entry.sketch().devices())).stream()
        .filter(process -> runsOn(process, entry, repeat).isEmpty())
        .toList();
  }

  private List<Run> runsOn(DeviceSession process, Schedule.Entry entry, boolean repeat) {
    boolean onlyCard = requireNonNull(processes.get(entry.sketch().devices())).size() == 1;
    return runsOf(entry, repeat).stream()
        .filter(run -> onlyCard || run.device().index() == process.device.index())
        .toList();
  }

  private List<Run> runsOf(Schedule.Entry entry, boolean repeat) {
    return runs.stream()
        .filter(
            run ->
                isOf(
                    run,
                    point -> point.point() == entry.point().number() && point.repeat() == repeat))
        .map(Runs.LoadedRun::result)
        .toList();
  }

  private static boolean isOf(Runs.LoadedRun run, Predicate<StudyPoint> point) {
    return StudyPoint.of(run.result()).filter(point).isPresent();
  }

  private String title(Schedule.Entry entry) {
    int mib = entry.sketch().datasetMib();
    PackId pack = PackId.of(entry.sketch().pack(), mib);
    return place(entry).title(pack) + (entry.refused() ? "" : pack.sizeInWords(mib));
  }

  private StudyPoint place(Schedule.Entry entry) {
    Points.Point point = entry.point();
    boolean sizeIsGiven = entry.sketch().options().datasetMib() != null;
    return new StudyPoint(
        folder.plan.id(),
        point.number(),
        point.title(),
        entry.asMeasured(point.varied()),
        false,
        entry.asMeasured(point.set()),
        sizeIsGiven ? entry.sketch().datasetMib() : null,
        packSha256(point.base()));
  }

  /**
   * An earlier gpubench stored no such digest. A study that it began goes on without one, so that
   * old and new points share their curves, unless the pack's kernels have changed.
   */
  private @Nullable String packSha256(Pack pack) {
    boolean begunWithout =
        runs.stream().anyMatch(run -> isOf(run, point -> point.packSha256() == null));
    return begunWithout && folder.plan.beganWith(pack.sha256()) ? null : pack.sha256();
  }
}
