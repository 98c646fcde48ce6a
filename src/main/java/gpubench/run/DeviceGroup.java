package gpubench.run;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.system.Progress;
import gpubench.system.Progress.Activity;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The same work on several devices, with an object of type {@code T} for each. A device that fails
 * drops out, and the others go on. They share one display, on which each line is marked with its
 * device and their rates add up.
 */
public final class DeviceGroup<T> {
  /** Makes one device's work. {@code bench} gives it a child process, which it must close. */
  public interface Factory<T> {
    T workFor(DeviceInfo device, RunLog log, Supplier<Bench> bench);
  }

  private record Member<T>(DeviceInfo device, Progress progress, T work) {}

  private final Progress user;
  private final List<Member<T>> members = new ArrayList<>();
  private final Map<DeviceInfo, BenchException> failures = new ConcurrentHashMap<>();
  private final Map<String, Activity> activityByMark = new TreeMap<>();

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
      List<DeviceInfo> devices, Progress user, BiFunction<DeviceInfo, Progress, T> workFor) {
    this.user = user;
    for (DeviceInfo device : devices) {
      Progress own = devices.size() == 1 ? user : marked("[" + device.number() + "] ");
      members.add(new Member<>(device, own, workFor.apply(device, own)));
    }
  }

  public List<T> all() {
    return members.stream().map(Member::work).toList();
  }

  /** Does the step on all devices at once, and returns when it has ended on each. */
  public void sideBySide(Consumer<T> step) {
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      members.forEach(member -> threads.execute(() -> attempt(member, step)));
    }
  }

  void inTurn(Consumer<T> step) {
    members.forEach(member -> attempt(member, step));
  }

  /** Throws the most severe failure, if any device has failed. */
  public void requireSuccess() {
    List<DeviceInfo> failed =
        members.stream().map(Member::device).filter(failures::containsKey).toList();
    if (failed.isEmpty()) {
      return;
    }
    List<BenchException> errors = failed.stream().map(failures::get).toList();
    BenchException worst = Collections.max(errors, BenchException.bySeverity());
    if (members.size() == 1) {
      throw worst;
    }
    String numbers = failed.stream().map(DeviceInfo::number).collect(Collectors.joining(", "));
    String count = failed.size() + " of " + members.size();
    throw worst.withMessage(count + " devices failed (" + numbers + "): " + worst.firstLine());
  }

  private void attempt(Member<T> member, Consumer<T> step) {
    if (failures.containsKey(member.device)) {
      return;
    }
    try {
      step.accept(member.work);
    } catch (RuntimeException | Error e) {
      BenchException error = BenchException.from(e);
      failures.put(member.device, error);
      if (members.size() > 1) {
        member.progress.note("failed: " + error.getMessage());
      }
    }
  }

  private Progress marked(String mark) {
    return Progress.of(
        line -> {
          // Every step ends with a line, so whatever the device was doing is over.
          synchronized (this) {
            activityByMark.remove(mark);
          }
          user.note(mark + line);
        },
        line -> user.detail(mark + line),
        activity -> user.working(combinedWith(mark, activity)));
  }

  /** Returns all devices' activities as one: the sum of their rates, and the longest time left. */
  private synchronized Activity combinedWith(String mark, Activity activity) {
    activityByMark.put(mark, activity);
    Collection<Activity> all = activityByMark.values();
    String steps = all.stream().map(Activity::step).distinct().collect(Collectors.joining(", "));
    String devices = Text.count(all.size(), "device", "devices");
    Stream<Double> rates = all.stream().flatMap(each -> Stream.ofNullable(each.mhashPerS()));
    Stream<Double> left = all.stream().flatMap(each -> Stream.ofNullable(each.secondsLeft()));
    return new Activity(
        steps + " on " + devices,
        rates.reduce(Double::sum).orElse(null),
        left.reduce(Math::max).orElse(null),
        all.stream()
            .flatMap(each -> Stream.ofNullable(each.shareDone()))
            .reduce(Math::min)
            .orElse(null));
  }

  /** Passes progress on to the user, and writes each line with its time to run.log. */
  public static final class RunLog implements Progress {
    private final Progress user;
    private final List<String> lines = new ArrayList<>();
    private int written;
    private @Nullable Path file;
    private boolean closed;
    private volatile UnaryOperator<Activity> forecast = UnaryOperator.identity();

    RunLog(Progress user) {
      this.user = user;
    }

    @Override
    public void note(String line) {
      user.note(line);
      detail(line);
    }

    @Override
    public synchronized void detail(String line) {
      if (closed) {
        return;
      }
      lines.add(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line);
      if (file == null) {
        return;
      }
      try {
        Files.write(file, lines.subList(written, lines.size()), CREATE, APPEND);
        written = lines.size();
      } catch (IOException _) {
        // The lines wait for the next try, and the whole log is saved with the results.
      }
    }

    @Override
    public void working(Activity activity) {
      user.working(forecast.apply(activity));
    }

    /** Sets what adds the whole run's time left to each activity. */
    void forecastBy(UnaryOperator<Activity> withTheTimeLeft) {
      forecast = withTheTimeLeft;
    }

    /** Sets the file. Until the run has a folder, the lines wait in memory. */
    synchronized void writeTo(Path logFile) {
      file = logFile;
    }

    /** Ends the log, which must not change once the checksums are written, and returns its text. */
    synchronized String close() {
      closed = true;
      return String.join("\n", lines) + "\n";
    }
  }
}
