package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.task.Bench;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.FindSignsOfUse;
import gpubench.child.task.Open;
import gpubench.child.task.Task;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.system.Progress;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The child that measures one device. Runs over one dataset may use it one after another. */
public final class MeasuringProcess implements Progress, AutoCloseable {
  public final DeviceInfo device;
  private final Function<Progress, Bench> starter;
  private volatile Progress log;
  private @Nullable Bench bench;
  private List<String> signsOfUse = List.of();
  private boolean staying;

  public MeasuringProcess(DeviceInfo device, Function<Progress, Bench> starter, Progress log) {
    this.device = device;
    this.starter = starter;
    this.log = log;
  }

  /** Says whether it stays after the coming run, with that run's dataset, if all goes well. */
  public void stayAfterTheRun(boolean stays) {
    staying = stays;
  }

  /** Takes the lock, and opens the device unless an earlier run has left it open. */
  Bench open(DeviceLock lock, Progress runLog) {
    log = runLog;
    boolean fresh = bench == null;
    Bench started = bench != null ? bench : starter.apply(this);
    bench = started;
    lock.take(runLog);
    if (fresh) {
      signsOfUse = started.call(new FindSignsOfUse(device));
      started.call(new Open(device));
    }
    return started;
  }

  /** Says so if the card was in use before this process opened it. */
  Optional<String> otherUse() {
    if (signsOfUse.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        "the card was in use before the run began: "
            + String.join(", and ", signsOfUse)
            + ". The rates may be too low, and the energy too high.");
  }

  /** Ends a run that went well, with {@code release} to free its pack. */
  void finish(Pack pack, Runnable release) {
    if (staying) {
      requireNonNull(bench).call(new KeepTables(pack));
    }
    release.run();
    if (!staying) {
      close();
    }
  }

  @Override
  public void close() {
    Optional.ofNullable(bench).ifPresent(Bench::close);
    bench = null;
  }

  @Override
  public void note(String line) {
    log.note(line);
  }

  @Override
  public void detail(String line) {
    log.detail(line);
  }

  @Override
  public void working(Activity activity) {
    log.working(activity);
  }

  private record KeepTables(Pack pack) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.keepTablesOf(pack);
    }
  }
}
