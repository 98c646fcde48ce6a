package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.FindSignsOfUse;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.PackHandle;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.StepContext;
import gpubench.system.Progress;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The child process that measures one device. It starts when a run first needs it. In a study it
 * can stay from one run to the next, with the dataset that both use.
 */
public final class DeviceSession implements AutoCloseable {
  // Some drivers never unload a program, so a child that stayed for a whole study would keep
  // growing.
  private static final int MOST_RUNS_OF_A_CHILD = 8;

  public final DeviceInfo device;
  final ChildStarter starter;
  private final Function<Progress, Bench> newBench;
  private volatile Progress log = Progress.of(_ -> {}, _ -> {}, _ -> {});
  private @Nullable Bench bench;
  private @Nullable PackHandle keptTables;
  private List<String> signsOfUse = List.of();
  private boolean staying;
  private int runsOfTheChild;

  public DeviceSession(
      DeviceInfo device, ChildStarter starter, Function<Progress, Bench> newBench) {
    this.device = device;
    this.starter = starter;
    this.newBench = newBench;
  }

  /** Sets whether the child and its dataset stay after the coming run, if that goes well. */
  public void stayAfterTheRun(boolean stays) {
    staying = stays;
  }

  /** Takes the lock, and opens the device unless an earlier run has left it open. */
  Bench open(DeviceLock lock, Progress runLog) {
    log = runLog;
    if (bench != null) {
      lock.take(runLog);
      return bench;
    }
    // The child may outlast this run, so it writes to the log of whichever run is using it.
    Bench started =
        newBench.apply(
            Progress.of(line -> log.note(line), line -> log.detail(line), now -> log.working(now)));
    bench = started;
    lock.take(runLog);
    signsOfUse = started.call(new FindSignsOfUse(device));
    started.call(new Open(device));
    return started;
  }

  /** Loads a run's pack, over the tables of an earlier run if that had the same dataset. */
  PackHandle load(Pack pack) {
    return requireNonNull(bench).load(pack, keptTables);
  }

  /** Returns what showed that the card was in use before gpubench opened it, if anything did. */
  Optional<String> signsOfUse() {
    return signsOfUse.isEmpty() ? Optional.empty() : Optional.of(String.join(", and ", signsOfUse));
  }

  /** Returns a warning if the card was in use before gpubench opened it. */
  Optional<String> otherUse() {
    String effect = ". The rates may be too low, and the energy too high.";
    return signsOfUse().map(signs -> "the card was in use before the run began: " + signs + effect);
  }

  /** Releases the packs of a run that went well, and ends the child unless it is to stay. */
  void finish(StepContext run) {
    staying &= ++runsOfTheChild < MOST_RUNS_OF_A_CHILD;
    if (staying && keptTables == null) {
      // Tables last as long as any pack shares them, so a spare copy of the pack holds them.
      keptTables = run.bench.load(run.pack, run.handle);
    }
    if (!run.releaseAll() || !staying) {
      close();
    }
  }

  @Override
  public void close() {
    if (bench != null) {
      bench.close();
    }
    bench = null;
    keptTables = null;
    runsOfTheChild = 0;
  }
}
