package gpubench.run;

import gpubench.child.task.Bench;
import gpubench.device.DeviceInfo;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsRow;
import gpubench.results.stored.Runs;
import gpubench.run.process.ChildBench;
import gpubench.run.step.RunPlan;
import gpubench.system.Progress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The whole benchmark, on one device or on several side by side. */
public final class Benchmark {
  private final DeviceGroup<Runner> runners;

  /** Checks the output folder and chooses the devices. */
  public Benchmark(RunPlan plan, Progress progress) {
    FolderWriter.requireUsableOut(plan.out());

    runners =
        DeviceGroup.of(
            plan.devices(),
            progress,
            log -> startChild(plan, log),
            (device, log, bench) ->
                new Runner(
                    plan,
                    new MeasuringProcess(device, _ -> bench.get(), log),
                    log,
                    started -> FolderWriter.create(FolderKind.RUN, plan.out(), started, log)));
  }

  /** Runs in those processes, one for each device, and in folders that {@code newFolder} makes. */
  public Benchmark(
      RunPlan plan,
      List<MeasuringProcess> processes,
      Function<Instant, FolderWriter> newFolder,
      Progress progress) {
    List<DeviceInfo> devices = processes.stream().map(process -> process.device).toList();
    runners =
        new DeviceGroup<>(
            devices,
            progress,
            (device, own) ->
                new Runner(
                    plan, processes.get(devices.indexOf(device)), new RunLog(own), newFolder));
  }

  public static Bench startChild(RunPlan plan, Progress log) {
    return ChildBench.start(
        plan.target(),
        plan.mayUseCachedKernels() ? ChildBench.Caches.ON : ChildBench.Caches.OFF,
        log);
  }

  /** On an error, each folder keeps what was measured. */
  public void run() {
    // Compiles are timed, so they run in turn and get the CPU to themselves.
    runners.inTurn(Runner::openAndBuild);
    runners.sideBySide(Runner::gate);
    runners.inTurn(Runner::buildTheRest);
    runners.sideBySide(Runner::measure);
    runners.inTurn(Runner::runAloneAndComplete);
    runners.requireSuccess();
  }

  /** Ends every run that still goes on. Returns a line for the user about each. */
  public List<String> interrupt() {
    return runners.all().stream().flatMap(runner -> runner.interrupt().stream()).toList();
  }

  /** The rows of the complete runs under their header, or nothing. */
  public List<String> table() {
    List<ResultsRow> rows =
        runners.all().stream().flatMap(runner -> runner.row().stream()).toList();
    List<String> lines = new ArrayList<>();
    String header = null;
    for (ResultsRow row : rows) {
      // Cards of different sizes have different automatic sweeps.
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

  /** The verdict of each complete run, for the terminal. */
  public List<String> summaries() {
    return runners.all().stream().flatMap(runner -> runner.summary().stream()).toList();
  }

  public List<Path> folders() {
    return runners.all().stream().flatMap(runner -> runner.path().stream()).toList();
  }

  /** Returns each device's run and its folder, which is "" where it ended before it had one. */
  public List<Runs.LoadedRun> results() {
    return runners.all().stream()
        .map(
            runner ->
                new Runs.LoadedRun(runner.path().map(Path::toString).orElse(""), runner.result()))
        .toList();
  }
}
