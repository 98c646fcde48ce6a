package gpubench.run.study;

import gpubench.pack.Pack;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.run.DeviceSession;
import gpubench.run.study.Schedule.ScheduledPoint;
import gpubench.system.HostClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps track of a study's runs: which points have run on which card, and which are still due. The
 * runs' origins are relative to the study's folder, because that moves if it has to be rescued.
 */
final class StudyRuns {
  private final Schedule schedule;
  private final StudyDevices devices;
  private final StudyFolder folder;
  private final HostClock clock;
  private final List<Runs.LoadedRun> runs = new CopyOnWriteArrayList<>();

  // Making a stand-in reads its pack, which is too slow to repeat for every point at each save.
  private final Map<List<Object>, Runs.LoadedRun> notRunByPointAndDevice =
      new ConcurrentHashMap<>();

  StudyRuns(Schedule schedule, StudyDevices devices, StudyFolder folder, HostClock clock) {
    this.schedule = schedule;
    this.devices = devices;
    this.folder = folder;
    this.clock = clock;
  }

  /**
   * Takes over the folder's finished runs. Returns warnings, or throws, if conditions have changed.
   */
  Set<String> resume() {
    runs.addAll(folder.finishedRuns());
    Set<String> warnings = new LinkedHashSet<>();
    for (ScheduledPoint entry : schedule.entries) {
      for (DeviceSession session : devices.sessionsFor(entry)) {
        Run planned = planned(entry, place(entry), session);
        for (Run finished : runsOn(session, entry, false)) {
          warnings.addAll(Resumption.check(finished, planned, folder.plan));
        }
      }
    }
    folder.keepOnly(runs);
    return warnings;
  }

  /** Adds a run that has just ended, or the stand-in for one that could not start. */
  void add(Runs.LoadedRun run) {
    String parent = StudyFolder.parentOf(StudyPoint.of(run.result()).orElseThrow());
    String origin = run.isStandIn() ? "" : parent + Path.of(run.origin()).getFileName();
    runs.add(new Runs.LoadedRun(origin, run.result()));
  }

  List<Runs.LoadedRun> ended() {
    return runs;
  }

  /** Returns the runs in the grid's order, with a stand-in for each point that has not run. */
  List<Runs.LoadedRun> withStandIns() {
    List<Runs.LoadedRun> all = new ArrayList<>(runs);
    for (ScheduledPoint entry : schedule.entries) {
      for (DeviceSession session : dueOn(entry, false)) {
        all.add(
            notRunByPointAndDevice.computeIfAbsent(
                List.of(entry.point().number(), session.device),
                _ ->
                    new Runs.LoadedRun(
                        "", planned(entry, place(entry), session).endedAs(Run.NOT_RUN, null))));
      }
    }
    all.sort(Comparator.comparing(Runs.LoadedRun::result, StudyPoint.GRID_ORDER));
    return all;
  }

  /** Returns the run that would be made for a point now, before any of its work. */
  Run planned(ScheduledPoint entry, StudyPoint place, DeviceSession session) {
    return entry.preview().as(place, folder.destination).start(session.device, clock.now());
  }

  /** Returns the sessions in which the point, or its repeat, has yet to run. */
  List<DeviceSession> dueOn(ScheduledPoint entry, boolean repeat) {
    return devices.sessionsFor(entry).stream()
        .filter(session -> runsOn(session, entry, repeat).isEmpty())
        .toList();
  }

  List<Run> of(ScheduledPoint entry, boolean repeat) {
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
        folder.plan.id(),
        point.number(),
        point.title(),
        entry.asMeasured(point.varied()),
        false,
        entry.asMeasured(point.set()),
        sizeIsGiven ? entry.preview().datasetMib() : null,
        packSha256(point.base()));
  }

  /**
   * Returns null in a study that an earlier gpubench began, which stored no such digest, so that
   * old and new points share their curves. A pack whose kernels have changed since gets its digest.
   */
  private @Nullable String packSha256(Pack pack) {
    boolean begunWithout = !matching(point -> point.packSha256() == null).isEmpty();
    return begunWithout && folder.plan.beganWith(pack.sha256()) ? null : pack.sha256();
  }

  private List<Run> runsOn(DeviceSession session, ScheduledPoint entry, boolean repeat) {
    // A lone card may have had another number before the study was resumed.
    boolean onlyCard = devices.sessionsFor(entry).size() == 1;
    return of(entry, repeat).stream()
        .filter(run -> onlyCard || run.device().index() == session.device.index())
        .toList();
  }

  private List<Run> matching(Predicate<StudyPoint> place) {
    return runs.stream()
        .map(Runs.LoadedRun::result)
        .filter(run -> StudyPoint.of(run).filter(place).isPresent())
        .toList();
  }
}
