package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.results.PackId;
import gpubench.results.Preparation;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.step.RelativeResult;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.Runs.LoadedRun;
import gpubench.results.stored.StoredFolder;
import gpubench.run.Benchmark;
import gpubench.run.DeviceLock;
import gpubench.run.DeviceSession;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.Baseline;
import gpubench.run.step.RunPlan;
import gpubench.run.study.Schedule.ScheduledPoint;
import gpubench.system.Progress;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Measures a study's points one after another, each as a {@link Benchmark} of its own, which also
 * times it in turns with the study's baseline. It then measures the first point again, which shows
 * how far the card has drifted. A point that fails costs no other. The folder is saved after each
 * point, so that an interrupted study can be resumed.
 *
 * <pre>{@code
 * try (Study study = Study.create(plan, schedule, out, ChildStarter.JVMS, terminal)) {
 *   study.run();
 * }
 * }</pre>
 */
public final class Study implements AutoCloseable {
  private final Schedule schedule;
  private final StudyFolder folder;
  private final StudyDevices devices;
  private final Progress user;
  private final List<BenchException> failures = new ArrayList<>();
  private final Map<Integer, Pack> packByPoint = new HashMap<>();
  private @Nullable Object latestDatasetKey;
  private @Nullable Reference latestReference;
  private @Nullable Benchmark current;
  private boolean ended;
  private int keptDataset;

  private Study(StudyPlan plan, StudyDevices devices, FolderWriter files, Progress user) {
    this.devices = devices;
    this.user = user;
    schedule = devices.schedule;
    folder = new StudyFolder(files, plan, devices);
  }

  public static Study create(
      StudyPlan plan, Schedule schedule, Path out, ChildStarter starter, Progress user) {
    FolderWriter.requireUsableOut(out);
    StudyDevices devices = new StudyDevices(schedule, List.of(), starter, user);
    StudyPlan begun = plan.on(devices.storedCards());
    FolderWriter files = FolderWriter.create(FolderKind.STUDY, out, Instant.now(), user);
    files.put(FolderKind.STUDY.mainFile, Json.pretty(begun));
    return new Study(begun, devices, files, user);
  }

  /** Refuses a changed pack, another card, and conditions unlike those of the finished points. */
  public static Study resume(
      Path path, Function<StudyPlan, Schedule> scheduler, ChildStarter starter, Progress user) {
    StudyPlan plan = StudyFolder.planIn(path);
    StudyDevices devices = new StudyDevices(scheduler.apply(plan), plan.cards(), starter, user);
    if (!devices.storedCards().equals(plan.cards())) {
      throw new BadInputException(
          "the study began on another card, %s, and this is %s. Resume it there, or start a new"
              + " study.",
          named(plan.cards()), named(devices.storedCards()));
    }
    Study study = new Study(plan, devices, FolderWriter.reopen(FolderKind.STUDY, path, user), user);
    try {
      study.folder.resume().forEach(warning -> user.note("warning: " + Text.oneLine(warning)));
    } catch (BenchException e) {
      study.close();
      throw e;
    }
    for (LoadedRun earlier : study.folder.endedRuns()) {
      Run run = earlier.result();
      if (run.gaveWrongResults()) {
        study.failures.add(new WrongResultsException(Objects.toString(run.error(), run.status())));
      }
    }
    return study;
  }

  /** Fails if a point has failed, or if the study could not be saved where it was asked to be. */
  public void run() {
    DeviceLock.keepBetweenRuns(true);
    List<BenchException> errors = new ArrayList<>();
    try {
      save();
      measureAll();
    } finally {
      devices.closeAllBut(List.of());
      finish(StoredFolder.ENDED).ifPresent(errors::add);
    }
    if (!failures.isEmpty()) {
      BenchException worst = Collections.max(failures, BenchException.bySeverity());
      long failed = folder.endedRuns().stream().filter(run -> !run.result().isComplete()).count();
      String count = failed + " of the study's " + folder.endedRuns().size();
      errors.addFirst(worst.withMessage(count + " runs failed: " + worst.firstLine()));
    }
    BenchException.throwTogether(errors);
  }

  /** Ends the present run and the study, and returns what to tell the user. */
  public synchronized List<String> interrupt() {
    if (ended) {
      return List.of();
    }
    if (current != null) {
      current.interrupt();
      record(current.results().stream().filter(run -> !run.isStandIn()).toList());
    }
    List<String> lines = new ArrayList<>();
    finish(StoredFolder.INTERRUPTED).ifPresent(e -> lines.add("warning: " + e.getMessage()));
    lines.add(
        "interrupted: the finished points are kept. To go on, use:\ngpubench study --resume "
            + Shell.word(folder.path().toString()));
    return lines;
  }

  public Path path() {
    return folder.path();
  }

  /** Returns the runs, the repeat included, and a stand-in for each point that has none. */
  public List<LoadedRun> runs() {
    List<LoadedRun> all = folder.withStandIns();
    all.replaceAll(
        run ->
            run.isStandIn()
                ? run
                : new LoadedRun(path().resolve(run.origin()).toString(), run.result()));
    return all;
  }

  @Override
  public void close() {
    DeviceLock.keepBetweenRuns(false);
    folder.close();
  }

  private void measureAll() {
    List<ScheduledPoint> due =
        schedule.entries.stream().filter(entry -> !folder.dueOn(entry, false).isEmpty()).toList();
    DeviceInfo device = devices.cards().getFirst();
    double repeatSeconds = folder.hasARepeat() ? 0 : schedule.repeatPreview().usualSeconds(device);
    double seconds =
        repeatSeconds + due.stream().mapToDouble(entry -> schedule.seconds(entry, device)).sum();
    int all = schedule.entries.size();
    devices.cards().forEach(card -> card.announce(user));
    user.note("study folder: " + folder.destination);
    String points =
        Text.count(due.size(), "point", "points") + (due.size() == all ? "" : " left of " + all);
    String time = Text.duration(Math.round(seconds));
    user.note(
        "study: " + points + ", and the first again for the drift; about " + time + " in all");

    StudyProgress progress = new StudyProgress(user, devices.clock, seconds);
    for (int i = 0; i < due.size(); i++) {
      ScheduledPoint entry = due.get(i);
      ScheduledPoint next = i + 1 < due.size() ? due.get(i + 1) : schedule.entries.getFirst();
      int number = all - due.size() + i + 1;
      progress.begin(number + "/" + all, title(entry), schedule.seconds(entry, device));
      measure(entry, folder.place(entry), next.dataset() == entry.dataset(), progress);
    }
    // The repeat is of the first point that has a rate.
    for (ScheduledPoint entry : schedule.entries) {
      if (folder.runsOf(entry, false).stream().anyMatch(Run::isComplete)) {
        if (!folder.dueOn(entry, true).isEmpty()) {
          progress.begin("again", title(entry), Math.max(1, repeatSeconds));
          measure(entry, folder.place(entry).repeated(), false, progress);
        }
        return;
      }
    }
  }

  private void measure(
      ScheduledPoint entry, StudyPoint place, boolean keepTheDataset, StudyProgress progress) {
    List<DeviceSession> due = folder.dueOn(entry, place.repeat());
    // A child that has stayed holds memory, and may hold another dataset.
    devices.closeAllBut(entry.dataset() == keptDataset ? due : List.of());
    keptDataset = entry.dataset();
    boolean stay = keepTheDataset && entry.preview().pack().guarantees(Guarantee.SEPARATE_DATASET);
    due.forEach(session -> session.stayAfterTheRun(stay));

    Benchmark benchmark = null;
    List<LoadedRun> made = new ArrayList<>();
    try {
      folder.showProgress(progress.forAFleet());
      progress.working(Progress.Activity.of("computing the vectors"));
      RunPlan plan = plan(entry, place, due);
      benchmark = new Benchmark(plan, due, started -> folder.newRun(place, started), progress);
      begin(benchmark);
      benchmark.run();
    } catch (RuntimeException e) {
      BenchException error = BenchException.from(e);
      failures.add(error);
      for (DeviceSession session : due) {
        Run failed = folder.planned(entry, place, session).endedAs(Run.FAILED, error.getMessage());
        made.add(new LoadedRun("", failed));
      }
    }
    // The stand-ins count only if the point failed before its runs began.
    if (benchmark != null) {
      made = benchmark.results();
    }
    if (record(made)) {
      progress.end(made.stream().map(run -> outcome(run.result(), due.size() > 1)).toList());
      save();
    }
    // The references' cache tables are large, and Java would let many of them pile up.
    System.gc();
  }

  private RunPlan plan(ScheduledPoint entry, StudyPoint place, List<DeviceSession> due) {
    Path parent = folder.destination.resolve(StudyFolder.parentOf(place));
    if (place.repeat()) {
      return entry.repeat(packOf(entry), tunedVariant(entry)).as(place, parent);
    }
    BaselineChoice choice = new BaselineChoice(devices, folder, this::packOf);
    List<Baseline> baselines =
        due.stream().flatMap(session -> choice.on(session.device).stream()).toList();
    return entry.plan(packOf(entry)).as(place, parent).inTurnsWith(baselines);
  }

  /** Returns the point's pack with its vectors, which are slow to compute. */
  private Pack packOf(ScheduledPoint entry) {
    GridPoint point = entry.point();
    return packByPoint.computeIfAbsent(
        point.number(), _ -> Revision.of(point.base(), point.assignments(), this::referenceFor));
  }

  /** Makes the CPU reference for a point's vectors. Points over one dataset share a cache table. */
  private Reference referenceFor(Algorithm algorithm) {
    if (!algorithm.datasetKey().equals(latestDatasetKey)) {
      latestReference = null;
    }
    latestReference =
        latestReference == null
            ? algorithm.newReference()
            : algorithm.referenceBeside(latestReference);
    latestDatasetKey = algorithm.datasetKey();
    return latestReference;
  }

  /** The repeat runs the variant that was tuned before, so that the rates differ by drift alone. */
  private Optional<String> tunedVariant(ScheduledPoint entry) {
    Set<String> variants = new HashSet<>();
    for (Run run : folder.runsOf(entry, false)) {
      run.result(Preparation.class).chosenVariant().ifPresent(variants::add);
    }
    return variants.size() == 1 ? variants.stream().findFirst() : Optional.empty();
  }

  private synchronized void begin(Benchmark benchmark) {
    if (ended) {
      throw new StoppedException("interrupted");
    }
    current = benchmark;
  }

  /** Adds the present point's runs. Returns false if an interruption has ended the study. */
  private synchronized boolean record(List<LoadedRun> made) {
    current = null;
    if (ended) {
      return false;
    }
    made.forEach(folder::add);
    return true;
  }

  private synchronized void save() {
    if (!ended) {
      folder.save();
    }
  }

  /** Returns an error if the study's files had to be rescued, and are not back in place. */
  private synchronized Optional<BenchException> finish(String state) {
    if (ended) {
      return Optional.empty();
    }
    ended = true;
    try {
      folder.finish(state, user);
      return Optional.empty();
    } catch (BenchException notInPlace) {
      return Optional.of(notInPlace);
    }
  }

  private String title(ScheduledPoint entry) {
    int mib = entry.preview().datasetMib();
    PackId pack = PackId.of(entry.preview().pack(), mib);
    return folder.place(entry).title(pack) + (entry.refused() ? "" : pack.sizeInWords(mib));
  }

  private static String outcome(Run run, boolean withLabel) {
    String label = withLabel ? Text.oneLine(run.label()) + ": " : "";
    if (run.isComplete() && run.rate().isPresent()) {
      String ratio =
          run.result(RelativeResult.class)
              .measured()
              .map(found -> ", " + found.inWords())
              .orElse("");
      return label + run.rate().get().inWords() + ratio;
    }
    String error = Objects.toString(run.error(), "").lines().findFirst().orElse("");
    return label + run.status() + ": " + error;
  }

  private static String named(List<StudyPlan.Card> cards) {
    return cards.stream().map(Object::toString).collect(Collectors.joining(" and "));
  }
}
