package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.task.Bench;
import gpubench.child.task.ChooseDevices;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One piece of work for each device. One that fails drops out, and the others go on. */
public final class DeviceGroup<T> {
  private static final class Member<T> {
    final DeviceInfo device;
    final Progress progress;
    final T work;
    volatile @Nullable BenchException failure;

    Member(DeviceInfo device, Progress progress, T work) {
      this.device = device;
      this.progress = progress;
      this.work = work;
    }
  }

  private final List<Member<T>> members = new ArrayList<>();

  /** Makes one device's work. {@code bench} gives it a child process, which it must close. */
  public interface Factory<T> {
    T workFor(DeviceInfo device, RunLog log, Supplier<Bench> bench);
  }

  /** A lone device takes over the child that chose it, since starting a driver takes a second. */
  public static <T> DeviceGroup<T> of(
      DeviceChoice choice,
      Progress progress,
      Function<Progress, Bench> starter,
      Factory<T> factory) {
    RunLog firstLog = new RunLog(progress);
    Bench first = starter.apply(firstLog);
    List<DeviceInfo> devices;
    try {
      devices = first.call(new ChooseDevices(choice));
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
    if (devices.size() == 1) {
      return new DeviceGroup<>(
          devices, progress, (device, _) -> factory.workFor(device, firstLog, () -> first));
    }
    first.close();
    return new DeviceGroup<>(
        devices,
        progress,
        (device, own) -> {
          RunLog log = new RunLog(own);
          return factory.workFor(device, log, () -> starter.apply(log));
        });
  }

  DeviceGroup(
      List<DeviceInfo> devices, Progress progress, BiFunction<DeviceInfo, Progress, T> workFor) {
    SharedProgress shared = new SharedProgress(progress);
    for (DeviceInfo device : devices) {
      Progress own = devices.size() == 1 ? progress : shared.of(device);
      members.add(new Member<>(device, own, workFor.apply(device, own)));
    }
  }

  public List<T> all() {
    return members.stream().map(member -> member.work).toList();
  }

  /** Returns once the step has ended on every device. */
  public void sideBySide(Consumer<T> step) {
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      members.forEach(member -> threads.execute(() -> attempt(member, step)));
    }
  }

  void inTurn(Consumer<T> step) {
    members.forEach(member -> attempt(member, step));
  }

  /** Throws the gravest failure. */
  public void requireSuccess() {
    List<Member<T>> failed = members.stream().filter(member -> member.failure != null).toList();
    if (failed.isEmpty()) {
      return;
    }
    BenchException gravest =
        failed.stream()
            .map(member -> requireNonNull(member.failure))
            .max(BenchException.bySeverity())
            .orElseThrow();
    throw members.size() == 1
        ? gravest
        : gravest.withMessage(
            String.format("%s of %s devices failed (", failed.size(), members.size())
                + failed.stream()
                    .map(member -> member.device.number())
                    .collect(Collectors.joining(", "))
                + "): "
                + gravest.firstLine());
  }

  private void attempt(Member<T> member, Consumer<T> step) {
    if (member.failure != null) {
      return;
    }
    try {
      step.accept(member.work);
    } catch (RuntimeException | Error e) {
      BenchException error = BenchException.from(e);
      member.failure = error;
      if (members.size() > 1) {
        member.progress.note("failed: " + error.getMessage());
      }
    }
  }
}
