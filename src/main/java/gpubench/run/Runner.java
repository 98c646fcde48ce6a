package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Progress;
import gpubench.Text;
import gpubench.bench.Bench;
import gpubench.bench.GateResult;
import gpubench.child.ChildBench;
import gpubench.device.DeviceInfo;
import gpubench.serve.Serve;
import java.io.StringReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One whole benchmark. It owns the files, and leaves the device to child processes, one at a time.
 */
public final class Runner {
  private final RunPlan plan;
  private final RunLog log;
  private volatile @Nullable RunFolder folder;

  public Runner(RunPlan plan, Progress progress) {
    this.plan = plan;
    this.log = new RunLog(progress);
  }

  /** Returns the row under its header. On an error the folder keeps what was measured. */
  public List<String> run() {
    new ResultsFile(plan.out()).requireWritable();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> end(RunFolder::interrupt)));
    try {
      DeviceInfo device = startAndCheckWorker();
      // With the caches off, "build ms" does not depend on what ran here before.
      try (Bench bench = ChildBench.start(plan.target(), ChildBench.Caches.OFF, log)) {
        new Measurements(bench, plan, folder(), log).takeAll();
      }
      for (Bench.Compiler compiler : Bench.Compiler.values()) {
        Outcome<Bench.CompileTiming> timing = timeCompiler(compiler, device);
        folder().update(run -> run.recompile.put(compiler, timing));
      }
      Row row = folder().complete();
      log.note(
          "complete: " + folder().path() + ", and a row in " + new ResultsFile(plan.out()).path());
      return row.table();
    } catch (RuntimeException e) {
      BenchException error = BenchException.from(e);
      end(ended -> ended.fail(error));
      throw error;
    }
  }

  /** result.json, if the run got as far as a device. */
  public Optional<String> json() {
    return Optional.ofNullable(folder).map(RunFolder::json);
  }

  /** Runs the worker as {@code gpubench serve} does. Its device's facts start the run folder. */
  private DeviceInfo startAndCheckWorker() {
    try (Bench bench = ChildBench.start(plan.target(), ChildBench.Caches.ON, log)) {
      DeviceInfo device = bench.open();
      RunRecord started = new RunRecord(plan, device, Instant.now());
      folder = new RunFolder(started, log);
      log.note("device: " + device.summary());
      log.note("run folder: " + folder().path());
      List<String> replies = new ArrayList<>();
      GateResult gate =
          Serve.run(
              bench,
              device,
              started.label(),
              plan.pack(),
              new StringReader("quit\n"),
              replies::add);
      if (!gate.ok()) {
        folder().update(run -> run.gate = new Outcome.Measured<>(gate));
        gate.lines().forEach(log::note);
        gate.requirePassed(plan.pack());
      }
      folder().update(run -> run.workerReplies = replies);
      replies.forEach(reply -> log.note("worker: " + reply));
      return device;
    }
  }

  /** Each compiler gets a process of its own, so that whatever it does costs only its column. */
  private Outcome<Bench.CompileTiming> timeCompiler(Bench.Compiler compiler, DeviceInfo device) {
    String step = "compile with " + Text.word(compiler);
    try (Bench bench = ChildBench.start(plan.target(), ChildBench.Caches.OFF, log)) {
      Bench.CompileTiming timing =
          bench.timeCompiler(compiler, plan.pack(), device, plan.compileSamples());
      log.note(step + ": " + Text.fixed(timing.medianMs(), 0) + " ms");
      return new Outcome.Measured<>(timing);
    } catch (BenchException e) {
      log.note(step + ": n/a: " + e.getMessage());
      return new Outcome.Skipped<>(e.getMessage());
    }
  }

  private void end(Consumer<RunFolder> ending) {
    try {
      Optional.ofNullable(folder).ifPresent(ending);
    } catch (BenchException unsaved) {
      log.note("warning: " + unsaved.getMessage());
    }
  }

  private RunFolder folder() {
    return requireNonNull(folder);
  }
}
