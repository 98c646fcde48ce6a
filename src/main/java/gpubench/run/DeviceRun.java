package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.CollectAnswers;
import gpubench.pack.recipe.Role;
import gpubench.results.Doubt;
import gpubench.results.Doubts;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.StepResult.StepFiles;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.ResultsFile;
import gpubench.results.stored.ResultsRow;
import gpubench.results.stored.Runs;
import gpubench.results.stored.StoredFolder;
import gpubench.run.DeviceGroup.RunLog;
import gpubench.run.step.RunPlan;
import gpubench.run.step.Step;
import gpubench.run.step.StepContext;
import gpubench.serve.Serve;
import gpubench.system.error.BenchException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The benchmark on one device. {@link Benchmark} calls the five phases in the order in which they
 * are declared, and a phase that fails ends the run. This class keeps the run's result and saves
 * its folder after every change. The {@link Step}s do the measuring, through tasks for the child.
 */
final class DeviceRun extends StoredMeasurement implements StepContext.Recorder {
  private static final String LOG = "run.log";

  // The share of all work but the raw run that is left after the gate, for a fleet's estimate.
  private static final double SHARE_AFTER_THE_GATE = 0.85;

  private final RunPlan plan;
  private final RunLog runLog;
  private final Function<Instant, FolderWriter> newFolder;
  private final Forecast forecast;
  private volatile Run run;
  private volatile @Nullable ResultsRow row;
  private @Nullable StepContext context;
  private List<String> stepForAFleet = List.of();

  /** {@code newFolder} makes the folder of a run that started at that time. */
  DeviceRun(
      RunPlan plan, DeviceSession session, RunLog log, Function<Instant, FolderWriter> newFolder) {
    super(session, log);
    this.plan = plan;
    runLog = log;
    this.newFolder = newFolder;
    run = plan.start(session.device, session.starter.clock.now());
    forecast = new Forecast(session.starter.clock, plan.usualSeconds(session.device));
    log.forecastBy(forecast::addTo);
  }

  void openAndBuild() {
    Bench bench = open();
    runLog.writeTo(folder().path().resolve(LOG));
    enter("gate", 1, plan.setUpSeconds(session.device));
    session.device.announce(log);
    log.note("run folder: " + folder().path());
    context = new StepContext(plan, session.starter, bench, session.load(plan.pack()), this, log);
    context.kernels.buildForTheGate();
  }

  void gate() {
    context().kernels.gateTheHonestKernel();
    Map<String, String> answers =
        context()
            .callAndRecordTime("gate", new CollectAnswers(context().handle, plan.datasetMib()));
    update(before -> before.with(before.pack().withAnswers(answers)));
    // A worker is ready as soon as its pack has passed, so one gate serves for both.
    String ready = Serve.readyLine(session.device, run.label(), plan.pack());
    save(() -> folder().put("serve-ready.txt", ready + "\n"));
    log.note("worker: " + ready);
  }

  void buildForTheSteps() {
    RunPlan.STEPS.forEach(step -> step.build(context()));
    context().kernels.announce();
  }

  void tuneAndMeasure() {
    enter("tuning", SHARE_AFTER_THE_GATE, plan.tuningSeconds(session.device));
    context().kernels.tune(Role.HONEST, plan.tuning().honest());
    RunPlan.STEPS.stream().filter(step -> !step.runsAlone()).forEach(this::runStep);
    context().kernels.rememberTunings();
    session.finish(context());
  }

  void runLastStepsAndFinish() {
    RunPlan.STEPS.stream().filter(Step::runsAlone).forEach(this::runStep);
    run.warnings().forEach(warning -> log.note("warning: " + warning));
    complete();
    // A rescued run gets here only as a study's point, whose row is added at the study's end.
    if (row != null && !folder().isRescued()) {
      addToResults(row);
    }
  }

  /** Returns the run's row of results.md, if the run is complete. */
  Optional<ResultsRow> row() {
    return Optional.ofNullable(row);
  }

  @Override
  public Run run() {
    return run;
  }

  @Override
  public void update(UnaryOperator<Run> change) {
    save(
        () -> {
          Run changed = change.apply(run);
          run = changed.withDoubts(doubtsAbout(changed));
          folder().put(StoredFolder.PROGRESS, lines(progressForAFleet()));
        });
  }

  @Override
  FolderWriter createFolder() {
    return newFolder.apply(Instant.parse(run.started()));
  }

  @Override
  void putResults(FolderWriter files) {
    StepFiles.of(run).forEach((name, lines) -> files.put(name, lines(lines)));
    files.put(Run.FILE, Json.pretty(run.json()));
  }

  @Override
  void markEnded(String ending, @Nullable BenchException failure) {
    String status = ending;
    if (failure instanceof WrongResultsException) {
      boolean atAGate = run.results().stream().anyMatch(StepResult::failedItsGate);
      status = atAGate ? Run.GATE_FAILED : Run.WRONG_RESULTS;
    }
    String error = failure == null ? null : failure.getMessage();
    run = run.endedAs(status, error);
    row = run.isComplete() ? ResultsRow.of(run, plan.cardOf(session.device)) : null;
    log.detail("status: " + status + (error == null ? "" : ": " + error));
  }

  @Override
  void putLastFiles(FolderWriter files) {
    run = run.with(run.provenance().plusOwnPeak());
    row().ifPresent(complete -> files.put(StoredFolder.ROW, lines(complete.table())));
    files.put(LOG, runLog.close());
    Runs.LoadedRun stored = new Runs.LoadedRun(String.valueOf(files.path().getFileName()), run);
    files.put(Report.FILE, new Report(List.of(stored), Map.of()).as(Report.Format.HTML));
  }

  private void runStep(Step step) {
    double done = (RunPlan.STEPS.indexOf(step) + 1.0) / (RunPlan.STEPS.size() + 1);
    double rawSeconds = step.name().equals(MainRate.NAME) ? plan.rawSeconds() : 0;
    enter(step.name(), SHARE_AFTER_THE_GATE * (1 - done), step.usualSeconds(plan) + rawSeconds);
    step.run(context());
  }

  private void enter(String step, double shareLeft, double usualSeconds) {
    forecast.begin(usualSeconds);
    stepForAFleet = List.of("step " + step, "share_left " + Text.fixed(shareLeft, 2));
    update(UnaryOperator.identity());
  }

  /** Returns the lines of progress.txt, from which a fleet shows how far the run has got. */
  private List<String> progressForAFleet() {
    Outcome<Rate> raw = run.result(MainRate.class).raw();
    double timed = raw.figures().map(rate -> rate.timing().seconds()).orElse(0.0);
    double left = raw.isPending() || raw.isPartial() ? 60 * run.option("minutes") - timed : 0;
    List<String> lines = new ArrayList<>(stepForAFleet);
    lines.add("raw_seconds_left " + Text.fixed(Math.max(0, left), 1));
    run.rate()
        .filter(Rate::isTrusted)
        .ifPresent(rate -> lines.add("mhash_per_s " + rate.mhashPerS()));
    return lines;
  }

  /** Returns the doubts seen during the run, and then those that follow from its figures. */
  private List<Doubt> doubtsAbout(Run changed) {
    List<Doubt> doubts = new ArrayList<>();
    otherUse().forEach(warning -> doubts.add(Doubt.Kind.SHARED.about(Doubt.ALL, warning)));
    for (String why : session.starter.leftOut()) {
      doubts.add(Doubt.Kind.MISSING.about("set-up", why + ", so the run went without it."));
    }
    if (context != null) {
      doubts.addAll(context.missingFigures());
    }
    doubts.addAll(Doubts.of(changed));
    return doubts;
  }

  private void addToResults(ResultsRow complete) {
    ResultsFile results = new ResultsFile(plan.out());
    try {
      results.append(complete, log::note);
      log.note("complete: " + folder().path() + ", and a row in " + results.path);
    } catch (IOException e) {
      log.note("complete: " + folder().path());
      log.note(results.howToAdd(folder().path().resolve(StoredFolder.ROW), e));
    }
  }

  private StepContext context() {
    return requireNonNull(context);
  }

  private static String lines(List<String> lines) {
    return String.join("\n", lines) + "\n";
  }
}
