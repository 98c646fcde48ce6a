package gpubench.run;

import gpubench.child.Bench;
import gpubench.device.DeviceInfo;
import gpubench.results.report.Report;
import gpubench.results.report.Summary;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsRow;
import gpubench.results.stored.Runs.LoadedRun;
import gpubench.run.DeviceGroup.RunLog;
import gpubench.run.process.ChildStarter;
import gpubench.run.process.ChildStarter.Caches;
import gpubench.run.step.RunPlan;
import gpubench.system.Progress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Where a run starts: the whole benchmark, on one device or on several side by side. {@link #run}
 * takes every device's {@link DeviceRun} through the same phases. Each device has its own child
 * process and its own folder, and a device that fails does not stop the others.
 *
 * <pre>{@code
 * Benchmark benchmark = new Benchmark(plan, ChildStarter.JVMS, terminal);
 * benchmark.run();
 * benchmark.table().forEach(terminal::println);
 * }</pre>
 */
public final class Benchmark {
  private final DeviceGroup<DeviceRun> runs;

  /** Checks the output folder and chooses the devices. */
  public Benchmark(RunPlan plan, ChildStarter starter, Progress progress) {
    FolderWriter.requireUsableOut(plan.out());
    DeviceGroup.Factory<DeviceRun> newRun =
        (device, log, bench) ->
            new DeviceRun(
                plan,
                new DeviceSession(device, starter, _ -> bench.get()),
                log,
                started -> FolderWriter.create(FolderKind.RUN, plan.out(), started, log));
    runs = DeviceGroup.of(plan.devices(), progress, log -> startChild(plan, starter, log), newRun);
  }

  /** Makes one run of a study, in the study's child processes and inside the study's folder. */
  public Benchmark(
      RunPlan plan,
      List<DeviceSession> sessions,
      Function<Instant, FolderWriter> newFolder,
      Progress progress) {
    List<DeviceInfo> devices = sessions.stream().map(session -> session.device).toList();
    BiFunction<DeviceInfo, Progress, DeviceRun> newRun =
        (device, own) ->
            new DeviceRun(plan, sessions.get(devices.indexOf(device)), new RunLog(own), newFolder);
    runs = new DeviceGroup<>(devices, progress, newRun);
  }

  public static Bench startChild(RunPlan plan, ChildStarter starter, Progress log) {
    Caches caches = plan.mayUseCachedKernels() ? Caches.ON : Caches.OFF;
    return starter.start(plan.target(), caches, log);
  }

  /** Throws if any device has failed. Each folder then keeps what was measured. */
  public void run() {
    // Compiles are timed, so they run in turn and get the CPU to themselves.
    runs.inTurn(phase(DeviceRun::openAndBuild));
    runs.sideBySide(phase(DeviceRun::gate));
    runs.inTurn(phase(DeviceRun::buildForTheSteps));
    runs.sideBySide(phase(DeviceRun::tuneAndMeasure));
    runs.inTurn(phase(DeviceRun::runLastStepsAndFinish));
    runs.requireSuccess();
  }

  private static Consumer<DeviceRun> phase(Consumer<DeviceRun> work) {
    return run -> run.phase(() -> work.accept(run));
  }

  /** Ends every run that is still going on. Returns a line for the user about each. */
  public List<String> interrupt() {
    return runs.all().stream().flatMap(run -> run.interrupt().stream()).toList();
  }

  /** Returns the rows of the complete runs under their header. */
  public List<String> table() {
    List<String> lines = new ArrayList<>();
    String header = null;
    for (ResultsRow row : runs.all().stream().flatMap(run -> run.row().stream()).toList()) {
      // Cards of different sizes have different automatic sweeps, and so different headers.
      if (row.header().equals(header)) {
        lines.add(row.line());
        continue;
      }
      if (!lines.isEmpty()) {
        lines.add("");
      }
      lines.addAll(row.table());
      header = row.header();
    }
    return lines;
  }

  /** Returns the summary of each complete run, for the terminal. */
  public List<String> summaries() {
    List<String> lines = new ArrayList<>();
    for (DeviceRun each : runs.all()) {
      if (each.row().isPresent()) {
        lines.add("");
        lines.addAll(Summary.lines(each.run()));
        lines.addAll(List.of("  Plots: " + each.folder().path().resolve(Report.FILE), ""));
      }
    }
    return lines;
  }

  public List<Path> folders() {
    return runs.all().stream().flatMap(run -> run.path().stream()).toList();
  }

  /** Returns each device's run and its folder, which is "" if the run ended before it had one. */
  public List<LoadedRun> results() {
    return runs.all().stream()
        .map(each -> new LoadedRun(each.path().map(Path::toString).orElse(""), each.run()))
        .toList();
  }
}
