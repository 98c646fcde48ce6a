package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.task.Bench;
import gpubench.device.DeviceInfo;
import gpubench.pack.recipe.Role;
import gpubench.results.Doubt;
import gpubench.results.Run;
import gpubench.results.report.Report;
import gpubench.results.report.Summary;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsFile;
import gpubench.results.stored.ResultsRow;
import gpubench.results.stored.StoredFolder;
import gpubench.run.process.ChildBench;
import gpubench.run.step.RunPlan;
import gpubench.run.step.Step;
import gpubench.run.step.StepContext;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One device's run, as phases to call in order. It owns the files, and leaves the device to child
 * processes, one at a time. A phase that fails ends the run.
 */
final class Runner {
  private static final double SHARE_AFTER_THE_GATE = 0.85;

  private final RunPlan plan;
  private final DeviceInfo device;
  private final RunLog log;
  private final DeviceLock lock;
  private final MeasuringProcess process;
  private final Function<Instant, FolderWriter> newFolder;
  private volatile Run unstarted;
  private volatile @Nullable RunFolder folder;
  private volatile @Nullable ResultsRow row;

  private @Nullable StepContext context;
  private boolean interrupted;

  /** {@code newFolder} makes the folder of a run that started at that time. */
  Runner(
      RunPlan plan,
      MeasuringProcess process,
      RunLog log,
      Function<Instant, FolderWriter> newFolder) {
    this.newFolder = newFolder;
    this.process = process;
    this.plan = plan;
    device = process.device;
    this.log = log;
    unstarted = plan.start(device, Instant.now());
    lock = new DeviceLock(device, System.getenv());
  }

  /** The folder starts once the device has opened. */
  void openAndBuild() {
    phase(
        () -> {
          Bench measuring = process.open(lock, log);
          startTheFolder();
          folder().enter("gate", 1);
          device.announce(log);
          log.note("run folder: " + folder().path());
          context = new StepContext(plan, measuring, folder(), log);
          new GateRun(context).build();
        });
  }

  void gate() {
    phase(() -> new GateRun(context()).gate(folder()));
  }

  void buildTheRest() {
    phase(
        () -> {
          plan.steps().forEach(step -> step.build(context()));
          context().kernels.announce();
        });
  }

  void measure() {
    phase(
        () -> {
          folder().enter("tuning", SHARE_AFTER_THE_GATE);
          context().kernels.tune(Role.HONEST, plan.tuning().honest());
          plan.steps().stream().filter(step -> !step.runsAlone()).forEach(this::run);
          process.finish(plan.pack(), () -> context().release(plan.pack()));
        });
  }

  void runAloneAndComplete() {
    phase(
        () -> {
          plan.steps().stream().filter(Step::runsAlone).forEach(this::run);
          folder().run().warnings().forEach(warning -> log.note("warning: " + warning));
          lock.release();
          try {
            folder().complete();
          } finally {
            // A run that had to be saved elsewhere is complete all the same.
            Run ended = folder().run();
            row = ended.isComplete() ? ResultsRow.of(ended, plan.cardOf(device)) : null;
          }
          // A rescued run gets here only as a study's point, whose row is added at the study's end.
          if (row != null && !folder().isRescued()) {
            addToResults(row);
          }
        });
  }

  /** Prints nothing itself, since the terminal may be stuck. */
  synchronized Optional<String> interrupt() {
    interrupted = true;
    try {
      return Optional.ofNullable(folder)
          .filter(RunFolder::interrupt)
          .map(ended -> "interrupted: " + ended.path() + " keeps what was measured");
    } catch (BenchException unsaved) {
      return Optional.of("warning: " + unsaved.getMessage());
    }
  }

  Optional<ResultsRow> row() {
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
                Summary.summary(folder().run()),
                List.of("  Plots: " + folder().path().resolve(Report.FILE), ""))
            .flatMap(List::stream)
            .toList();
  }

  Run result() {
    return Optional.ofNullable(folder).map(RunFolder::run).orElse(unstarted);
  }

  /** A folder that was started after an interruption would never get its checksums. */
  private synchronized void startTheFolder() {
    if (interrupted) {
      throw new StoppedException("interrupted");
    }
    FolderWriter files = newFolder.apply(Instant.parse(unstarted.started()));
    folder = new RunFolder(plan, unstarted, files, log, this::observedDoubts);
  }

  private void addToResults(ResultsRow complete) {
    ResultsFile results = new ResultsFile(plan.out());
    try {
      results.append(complete, log::note);
      log.note("complete: " + folder().path() + ", and a row in " + results.path());
    } catch (IOException e) {
      log.note("complete: " + folder().path());
      log.note(results.howToAdd(folder().path().resolve(StoredFolder.ROW), e));
    }
  }

  private List<Doubt> observedDoubts() {
    List<Doubt> doubts = new ArrayList<>();
    Stream.of(process.otherUse(), lock.sharing())
        .flatMap(Optional::stream)
        .forEach(message -> doubts.add(Doubt.Kind.SHARED.about(Doubt.ALL, message)));
    for (String why : ChildBench.leftOut()) {
      doubts.add(Doubt.Kind.MISSING.about("set-up", why + ", so the run went without it."));
    }
    if (context != null) {
      doubts.addAll(context.missingFigures());
    }
    return doubts;
  }

  private void run(Step<?> step) {
    double done = (plan.steps().indexOf(step) + 1.0) / (plan.steps().size() + 1);
    folder().enter(step.name(), SHARE_AFTER_THE_GATE * (1 - done));
    step.run(context());
  }

  private void phase(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      BenchException error = BenchException.from(e);
      process.close();
      fail(error);
      lock.release();
      throw error;
    }
  }

  private void fail(BenchException error) {
    try {
      if (folder == null) {
        unstarted = unstarted.endedAs(Run.FAILED, error.getMessage());
      } else {
        folder().fail(error);
      }
    } catch (BenchException unsaved) {
      log.note("warning: " + unsaved.getMessage());
    }
  }

  private RunFolder folder() {
    return requireNonNull(folder);
  }

  private StepContext context() {
    return requireNonNull(context);
  }
}
