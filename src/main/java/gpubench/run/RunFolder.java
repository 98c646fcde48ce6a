package gpubench.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.report.Report;
import gpubench.result.Doubt;
import gpubench.result.Doubts;
import gpubench.result.MainRate;
import gpubench.result.Outcome;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StepFiles;
import gpubench.result.StepResult;
import gpubench.step.RunPlan;
import gpubench.step.StepContext;
import gpubench.stored.Row;
import gpubench.stored.Runs;
import gpubench.stored.Verifier;
import gpubench.system.AtomicFile;
import gpubench.system.Folders;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's folder, updated after every step. The first call that ends it decides its status. */
final class RunFolder implements StepContext.Recorder {
  private static final String PROGRESS = "progress.txt";

  private final RunPlan plan;
  private final Path path;
  private final RunLog log;
  private final ReservedSpace reserved;
  private final Map<String, String> written = new HashMap<>();
  private final Supplier<List<Doubt>> observed;
  private volatile Run run;
  private List<String> place = List.of();

  /** {@code observed} gives the doubts that do not follow from the figures. */
  RunFolder(RunPlan plan, Run run, RunLog log, Supplier<List<Doubt>> observed) {
    this.observed = observed;
    this.plan = plan;
    this.run = run;
    this.log = log;
    path = create(plan.out(), "results-" + Text.stamp(Instant.parse(run.started())));
    reserved = new ReservedSpace(path);
    log.writeTo(path.resolve("run.log"));
  }

  Path path() {
    return path;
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
      save();
      write(PROGRESS, lines(progress()));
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
      write(name, lines(lines));
    }
  }

  /** Ends the run as complete and adds its row to results.md, unless it was interrupted first. */
  synchronized Optional<Row> complete() {
    if (!isRunning()) {
      return Optional.empty();
    }
    Row row = Row.of(run, plan.cardOf(run.device()));
    write(Verifier.ROW, lines(row.table()));
    ResultsFile results = new ResultsFile(plan.out());
    try {
      results.append(row);
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot add the row to " + results.path(),
          e,
          "Copy it from " + path.resolve(Verifier.ROW) + ".");
    }
    end(Run.COMPLETE, null);
    return Optional.of(row);
  }

  synchronized void fail(BenchException error) {
    String wrong =
        run.results().stream().anyMatch(StepResult::failedItsGate)
            ? Run.GATE_FAILED
            : Run.WRONG_RESULTS;
    end(error.failure() == Failure.WRONG_RESULTS ? wrong : Run.FAILED, error.getMessage());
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
            ? 60 * run.option("minutes") - raw.number(Rate::seconds)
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
    reserved.release();
    Folders.discard(path.resolve(PROGRESS));
    run = run.endedAs(status, error).with(run.provenance().plusOwnPeak());
    log.detail("status: " + status + (error == null ? "" : ": " + error));
    log.close();
    save();
    // On a disk that is nearly full the checksums matter more, so they take their room first.
    writeChecksums();
    try {
      Runs.Loaded alone = new Runs.Loaded(String.valueOf(path.getFileName()), run);
      write(Report.FILE, new Report(List.of(alone), Map.of()).as(Report.Format.HTML));
      writeChecksums();
    } catch (BenchException e) {
      Folders.discard(path.resolve(Report.FILE));
      log.note("warning: " + e.getMessage() + " 'gpubench report' can make the page later.");
    }
  }

  private void writeChecksums() {
    try {
      write(
          Verifier.CHECKSUMS,
          Verifier.checksums(
              path,
              Folders.list(path, "*").stream()
                  .filter(
                      file ->
                          Files.isRegularFile(file)
                              && !file.toFile().isHidden()
                              && !file.endsWith(Verifier.CHECKSUMS))
                  .toList()));
    } catch (IOException e) {
      throw Failure.STOPPED.error("cannot read " + path + " back", e, "Check the disk.");
    }
  }

  private void save() {
    StepFiles.of(run).forEach((name, lines) -> write(name, lines(lines)));
    write(Run.FILE, Json.pretty(run.json()));
  }

  private void write(String name, String text) {
    if (text.equals(written.get(name))) {
      return;
    }
    try {
      AtomicFile.replace(path.resolve(name), text.getBytes(UTF_8));
      written.put(name, text);
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot write " + path.resolve(name), e, "Free some space, or choose another --out.");
    }
  }

  private static String lines(List<String> lines) {
    return String.join("\n", lines) + "\n";
  }

  private static Path create(Path parent, String name) {
    try {
      return Folders.createNew(parent, name);
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot make a run folder in " + parent, e, "Give --out a writable folder.");
    }
  }
}
