package gpubench.run;

import gpubench.results.Doubt;
import gpubench.results.Doubts;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsRow;
import gpubench.results.stored.Runs;
import gpubench.results.stored.StoredFolder;
import gpubench.run.step.RunPlan;
import gpubench.run.step.StepContext;
import gpubench.system.error.BenchException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's folder, updated after every step. The first call that ends it decides its status. */
final class RunFolder implements StepContext.Recorder {
  private static final String LOG = "run.log";

  private final RunPlan plan;
  private final FolderWriter files;
  private final RunLog log;

  private final Supplier<List<Doubt>> observed;
  private volatile Run run;
  private List<String> place = List.of();

  /** {@code observed} gives the doubts that do not follow from the figures. */
  RunFolder(RunPlan plan, Run run, FolderWriter files, RunLog log, Supplier<List<Doubt>> observed) {
    this.observed = observed;
    this.plan = plan;
    this.run = run;
    this.log = log;
    this.files = files;
    log.writeTo(files.path().resolve(LOG));
  }

  Path path() {
    return files.path();
  }

  boolean isRescued() {
    return files.isRescued();
  }

  @Override
  public Run run() {
    return run;
  }

  @Override
  public synchronized void update(UnaryOperator<Run> change) {
    if (isRunning()) {
      Run changed = change.apply(run);
      run =
          changed.withDoubts(
              Stream.concat(observed.get().stream(), Doubts.of(changed).stream()).toList());
      putResults();
      files.put(StoredFolder.PROGRESS, lines(progress()));
      files.save();
    }
  }

  /** Tells a fleet where the run is. The share is of all the work but the raw run's minutes. */
  synchronized void enter(String step, double shareLeft) {
    place = List.of("step " + step, "share_left " + Text.fixed(shareLeft, 2));
    update(UnaryOperator.identity());
  }

  /** Adds a file that does not follow from result.json. */
  synchronized void add(String name, List<String> lines) {
    if (isRunning()) {
      files.put(name, lines(lines));
    }
  }

  /** Ends the run as complete, unless it was interrupted first. */
  synchronized void complete() {
    add(StoredFolder.ROW, ResultsRow.of(run, plan.cardOf(run.device())).table());
    end(Run.COMPLETE, null);
  }

  synchronized void fail(BenchException error) {
    String wrong =
        run.results().stream().anyMatch(StepResult::failedItsGate)
            ? Run.GATE_FAILED
            : Run.WRONG_RESULTS;
    end(error instanceof WrongResultsException ? wrong : Run.FAILED, error.getMessage());
  }

  /** Returns false if the run had ended already. */
  synchronized boolean interrupt() {
    boolean running = isRunning();
    end(Run.INTERRUPTED, null);
    return running;
  }

  private boolean isRunning() {
    return run.status().equals(Run.RUNNING);
  }

  private List<String> progress() {
    Outcome<Rate> raw = run.result(MainRate.class).raw();
    double left =
        raw.isPending() || raw.isPartial()
            ? 60 * run.option("minutes")
                - raw.figures().map(rate -> rate.timing().seconds()).orElse(0.0)
            : 0;
    List<String> lines = new ArrayList<>(place);
    lines.add("raw_seconds_left " + Text.fixed(Math.max(0, left), 1));
    run.rate()
        .filter(Rate::isTrusted)
        .ifPresent(rate -> lines.add("mhash_per_s " + rate.mhashPerS()));
    return lines;
  }

  private void end(String status, @Nullable String error) {
    if (!isRunning()) {
      return;
    }
    run = run.endedAs(status, error).with(run.provenance().plusOwnPeak());
    log.detail("status: " + status + (error == null ? "" : ": " + error));
    files.put(LOG, log.close());
    putResults();
    files.put(
        Report.FILE,
        new Report(List.of(new Runs.LoadedRun(String.valueOf(path().getFileName()), run)), Map.of())
            .as(Report.Format.HTML));
    files.finish();
  }

  private void putResults() {
    StepFiles.of(run).forEach((name, lines) -> files.put(name, lines(lines)));
    files.put(Run.FILE, Json.pretty(run.json()));
  }

  private static String lines(List<String> lines) {
    return String.join("\n", lines) + "\n";
  }
}
