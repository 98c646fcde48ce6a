package gpubench.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.child.ChildBench;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.report.Report;
import gpubench.report.Verdict;
import gpubench.result.CompileTiming;
import gpubench.result.Compiler;
import gpubench.task.Bench;
import gpubench.task.Open;
import gpubench.text.Text;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One device's run, as steps to call in order. It owns the files, and leaves the device to child
 * processes, one at a time. A step that fails ends the run.
 */
final class Runner {
  private final RunPlan plan;
  private final DeviceInfo device;
  private final RunLog log;
  private final RunRecord record;
  private final DeviceLock lock;
  private final Supplier<Bench> starter;
  private volatile @Nullable RunFolder folder;
  private volatile @Nullable Row row;
  private @Nullable Bench measuring;
  private @Nullable Measurements measurements;

  Runner(RunPlan plan, DeviceInfo device, RunLog log, Supplier<Bench> starter) {
    this.starter = starter;
    this.plan = plan;
    this.device = device;
    this.log = log;
    record = new RunRecord(plan, device, Instant.now());
    lock = new DeviceLock(device, System.getenv());
  }

  /** The folder starts once the device has opened. */
  void openAndBuild() {
    step(
        () -> {
          measuring = starter.get();
          lock.take(log);
          measuring.call(new Open(device));
          folder = new RunFolder(record, log);
          folder().save();
          device.announce(log);
          log.note("run folder: " + folder().path());
          measurements = new Measurements(measuring, plan, device, new Steps(folder(), log));
          measurements.buildForTheGate();
        });
  }

  void gate() {
    step(() -> requireNonNull(measurements).gate(record.label()));
  }

  void buildTheRest() {
    step(() -> requireNonNull(measurements).buildTheRest());
  }

  void measure() {
    step(
        () -> {
          requireNonNull(measurements).takeAll();
          stopMeasuring();
        });
  }

  void timeCompilersAndComplete() {
    step(
        () -> {
          for (Compiler compiler : Compiler.values()) {
            Outcome<CompileTiming> timing =
                new Steps(folder(), log)
                    .timed("compile with " + Text.word(compiler), () -> timeCompiler(compiler));
            folder().update(run -> run.recompile.put(compiler, timing));
          }
          folder().read(Findings::warnings).forEach(warning -> log.note("warning: " + warning));
          row = folder().complete().orElse(null);
          lock.release();
          if (row != null) {
            log.note(
                "complete: "
                    + folder().path()
                    + ", and a row in "
                    + new ResultsFile(plan.out()).path());
          }
        });
  }

  /** Prints nothing itself, since the terminal may be stuck. */
  Optional<String> interrupt() {
    try {
      return Optional.ofNullable(folder)
          .filter(RunFolder::interrupt)
          .map(ended -> "interrupted: " + ended.path() + " keeps what was measured");
    } catch (BenchException unsaved) {
      return Optional.of("warning: " + unsaved.getMessage());
    }
  }

  Optional<Row> row() {
    return Optional.ofNullable(row);
  }

  Optional<Path> path() {
    return Optional.ofNullable(folder).map(RunFolder::path);
  }

  List<String> summary() {
    return row == null
        ? List.of()
        : Stream.of(
                List.of(""),
                Verdict.summary(folder().read(ResultJson::readBack)),
                List.of("  Plots: " + folder().path().resolve(Report.FILE), ""))
            .flatMap(List::stream)
            .toList();
  }

  ObjectNode json() {
    return Optional.ofNullable(folder).map(RunFolder::json).orElseGet(() -> ResultJson.of(record));
  }

  /** Each compiler gets a process of its own, so that whatever it does costs only its column. */
  private Outcome<CompileTiming> timeCompiler(Compiler compiler) {
    String step = "compile with " + Text.word(compiler);
    try (Bench bench = ChildBench.start(plan.target(), ChildBench.Caches.OFF, log)) {
      CompileTiming timing =
          bench.call(new TimeCompiler(compiler, plan.pack(), device, plan.compileSamples()));
      log.note(step + ": " + Text.fixed(timing.medianMs(), 0) + " ms");
      return new Outcome.Measured<>(timing);
    } catch (BenchException e) {
      // Only here does a compile timing launch through the driver that was measured.
      if (e.failure() == Failure.STOPPED
          && compiler == Compiler.OPENCL
          && device.lane() == Lane.Name.OPENCL) {
        throw e;
      }
      log.note(step + ": n/a: " + e.getMessage());
      return new Outcome.Skipped<>(e.getMessage());
    }
  }

  private void step(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      BenchException error = BenchException.from(e);
      stopMeasuring();
      fail(error);
      lock.release();
      throw error;
    }
  }

  private void fail(BenchException error) {
    try {
      if (folder == null) {
        record.status = RunRecord.Status.FAILED;
        record.error = error.getMessage();
      } else {
        folder().fail(error);
      }
    } catch (BenchException unsaved) {
      log.note("warning: " + unsaved.getMessage());
    }
  }

  private void stopMeasuring() {
    if (measuring != null) {
      measuring.close();
      measuring = null;
    }
  }

  private RunFolder folder() {
    return requireNonNull(folder);
  }
}
