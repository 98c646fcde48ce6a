package gpubench.study;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.result.PackId;
import gpubench.result.Preparation;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StudyPoint;
import gpubench.run.Benchmark;
import gpubench.run.MeasuringProcess;
import gpubench.step.RunPlan;
import gpubench.stored.Runs;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** Measures a study's points one after another, and then the first again. */
public final class Study implements AutoCloseable {
  private final Schedule schedule;
  private final StudyFolder folder;
  private final Progress user;
  private final Map<DeviceChoice, List<MeasuringProcess>> processes;
  private final List<Runs.Loaded> runs = new CopyOnWriteArrayList<>();
  private final List<BenchException> failures = new ArrayList<>();
  private final LatestReference references = new LatestReference();
  private volatile @Nullable Benchmark current;
  private int keptDataset;

  private Study(
      Schedule schedule,
      StudyFolder folder,
      Map<DeviceChoice, List<MeasuringProcess>> processes,
      Progress user) {
    this.schedule = schedule;
    this.folder = folder;
    this.processes = processes;
    this.user = user;
  }

  public static Study create(StudyPlan plan, Schedule schedule, Path out, Progress user) {
    Map<DeviceChoice, List<MeasuringProcess>> processes = Cards.choose(schedule, List.of(), user);
    return new Study(
        schedule, StudyFolder.create(out, plan.on(Cards.of(processes))), processes, user);
  }

  /** Refuses a changed pack, another card, and conditions unlike those of the finished points. */
  public static Study resume(Path path, Function<StudyPlan, Schedule> scheduler, Progress user) {
    StudyPlan plan = StudyFolder.planIn(path);
    Schedule schedule = scheduler.apply(plan);
    Map<DeviceChoice, List<MeasuringProcess>> processes =
        Cards.choose(schedule, plan.cards(), user);
    if (!Cards.of(processes).equals(plan.cards())) {
      throw Failure.BAD_INPUT.error(
          "the study began on another card, %s, and this is %s. Resume it there, or start a new"
              + " study.",
          Cards.named(plan.cards()), Cards.named(Cards.of(processes)));
    }
    Study study = new Study(schedule, StudyFolder.open(path, plan), processes, user);
    try {
      study.runs.addAll(study.folder.finishedRuns());
      study.requireLikeConditions();
    } catch (BenchException e) {
      study.close();
      throw e;
    }
    study.runs.stream()
        .map(Runs.Loaded::result)
        .filter(Run::gaveWrongResults)
        .forEach(
            run ->
                study.failures.add(
                    Failure.WRONG_RESULTS.error(Objects.toString(run.error(), run.status()))));
    return study;
  }

  public void run() {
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
    user.note("study folder: " + folder.path);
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
          pack -> schedule.planner.point(pack, entry.first()),
          progress);
    }
    firstWithARate().ifPresent(entry -> repeat(entry, progress, repeatSeconds));
    current = null;
    processes.values().forEach(each -> each.forEach(MeasuringProcess::close));
    save();
  }

  /** Ends the run in hand, and returns what to tell the user. */
  public List<String> interrupt() {
    Benchmark interrupted = current;
    if (interrupted == null) {
      return List.of();
    }
    interrupted.interrupt();
    return List.of(
        "interrupted: the finished points are kept. To go on, use: gpubench study --resume "
            + Text.shellWord(folder.path.toString()));
  }

  public Path path() {
    return folder.path;
  }

  /** Returns the runs so far, the repeat included, in the grid's order. */
  public List<Runs.Loaded> runs() {
    return runs.stream()
        .sorted(Comparator.comparing(Runs.Loaded::result, StudyPoint.GRID_ORDER))
        .toList();
  }

  /** Throws the gravest failure. */
  public void requireSuccess() {
    if (!failures.isEmpty()) {
      BenchException gravest = Collections.max(failures, BenchException.BY_GRAVITY);
      throw gravest
          .failure()
          .error(
              "%s of the study's %s runs failed: %s",
              runs.stream().filter(run -> !run.result().isComplete()).count(),
              runs.size(),
              gravest.firstLine());
    }
  }

  @Override
  public void close() {
    folder.close();
  }

  private void requireLikeConditions() {
    Set<String> warnings = new LinkedHashSet<>();
    for (Schedule.Entry entry : schedule.entries) {
      for (MeasuringProcess process : requireNonNull(processes.get(entry.sketch().devices()))) {
        Run planned =
            entry.sketch().as(place(entry), folder.path).start(process.device, Instant.now());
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
              schedule.planner.repeat(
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
    List<MeasuringProcess> due = dueOn(entry, place.repeat());
    // A process that stayed holds memory, and may hold another dataset.
    processes.values().stream()
        .flatMap(List::stream)
        .filter(process -> !due.contains(process) || entry.dataset() != keptDataset)
        .forEach(MeasuringProcess::close);
    keptDataset = entry.dataset();
    due.forEach(
        process ->
            process.stayAfterTheRun(keepTheDataset && Schedule.canShare(entry.sketch().pack())));
    Benchmark benchmark = null;
    List<Runs.Loaded> made;
    try {
      warnOnFailure(() -> folder.showProgress(progress.forAFleet()));
      progress.working(Progress.Activity.of("computing the vectors"));
      RunPlan plan =
          planner
              .apply(Revision.of(entry.point().base(), entry.point().assignments(), references))
              .as(place, folder.parentOf(place));
      folder.prepareFor(place);
      benchmark = new Benchmark(plan, due, progress);
      current = benchmark;
      benchmark.run();
      made = benchmark.results();
    } catch (BenchException e) {
      failures.add(e);
      made =
          benchmark != null
              ? benchmark.results()
              : due.stream()
                  .map(
                      process ->
                          new Runs.Loaded(
                              "",
                              entry
                                  .sketch()
                                  .as(place, folder.path)
                                  .start(process.device, Instant.now())
                                  .endedAs(Run.FAILED, e.getMessage())))
                  .toList();
    }
    runs.addAll(made);
    progress.end(made.stream().map(run -> outcome(run.result(), due.size() > 1)).toList());
    save();
    // The references' caches are large, and Java would let many of them pile up.
    System.gc();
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

  private void save() {
    warnOnFailure(() -> folder.writeReports(runs()));
  }

  private void warnOnFailure(IORunnable writing) {
    try {
      writing.run();
    } catch (IOException e) {
      user.note(
          "warning: "
              + Failure.STOPPED
                  .error(
                      "cannot write the files of " + folder.path, e, "--resume writes them again.")
                  .getMessage());
    }
  }

  private Optional<Schedule.Entry> firstWithARate() {
    return schedule.entries.stream()
        .filter(entry -> runsOf(entry, false).stream().anyMatch(Run::isComplete))
        .findFirst();
  }

  private List<MeasuringProcess> dueOn(Schedule.Entry entry, boolean repeat) {
    return requireNonNull(processes.get(entry.sketch().devices())).stream()
        .filter(process -> runsOn(process, entry, repeat).isEmpty())
        .toList();
  }

  private List<Run> runsOn(MeasuringProcess process, Schedule.Entry entry, boolean repeat) {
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
        .map(Runs.Loaded::result)
        .toList();
  }

  private static boolean isOf(Runs.Loaded run, Predicate<StudyPoint> point) {
    return StudyPoint.of(run.result()).filter(point).isPresent();
  }

  private String title(Schedule.Entry entry) {
    int mib = entry.sketch().datasetMib();
    PackId pack = PackId.of(entry.sketch().pack(), mib);
    return place(entry).title(pack) + (entry.refused() ? "" : pack.sizeInWords(mib));
  }

  private StudyPoint place(Schedule.Entry entry) {
    Points.Point point = entry.point();
    boolean sizeIsGiven = folder.plan.lastWordOf("--dataset-mib").isPresent();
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
