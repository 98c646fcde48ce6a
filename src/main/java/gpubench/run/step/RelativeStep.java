package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.FindFreeMemory;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.child.task.TurnTasks.EndTurns;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.RelativeResult;
import gpubench.results.step.RelativeResult.Relative;
import gpubench.run.process.ChildStarter;
import gpubench.system.error.WrongResultsException;

/**
 * Times a study's point in {@link Turns} with the study's {@link Baseline}. Their own runs lie
 * minutes apart, and a machine's speed can change by far more in that time than the points differ.
 */
record RelativeStep(String name) implements Step {
  private static final double MOST_TIMES_THE_RAW_RUN = 3;
  private static final double LONGEST_SECONDS = 60;

  @Override
  public RelativeResult pending(RunPlan plan) {
    return new RelativeResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return plan.baselines().isEmpty() ? 0 : Step.USUAL_SECONDS_IN_TURNS;
  }

  @Override
  public void run(StepContext context) {
    for (Baseline baseline : context.plan.baselines()) {
      if (baseline.device().isSameCardAs(context.device)) {
        Outcome<Relative> outcome =
            context.measure(
                name, () -> context.callAndRecordTime(name, () -> measure(context, baseline)));
        outcome.figures().ifPresent(found -> context.log.note(name + ": " + found.inWords()));
        context.save(new RelativeResult(outcome));
        context
            .attempt(() -> context.bench.call(new EndTurns(context.handle)))
            .ifPresent(error -> context.missing(name, error));
      }
    }
  }

  /** A baseline with another lane or compiler needs a child process of its own. */
  private Outcome<Relative> measure(StepContext context, Baseline baseline) {
    if (baseline.device().lane() != context.device.lane()
        || !baseline.target().equals(context.plan.target())) {
      try (Bench bench =
          context.starter.start(baseline.target(), ChildStarter.Caches.ON, context.log)) {
        bench.call(new Open(baseline.device()));
        return inTurns(context, baseline, bench, bench.load(baseline.pack()));
      }
    }
    PackHandle handle = context.bench.load(baseline.pack(), context.handle);
    Outcome<Relative> outcome =
        context.measure(name, () -> inTurns(context, baseline, context.bench, handle));
    context.bench.call(new EndTurns(handle));
    context.bench.call(new ReleasePack(handle));
    return outcome;
  }

  private Outcome<Relative> inTurns(
      StepContext context, Baseline baseline, Bench bench, PackHandle handle) {
    RunPlan plan = context.plan;
    Turns.Side own = new Turns.Side(context.bench, context.handle, plan.datasetMib());
    Turns.Side base = new Turns.Side(bench, handle, baseline.datasetMib());
    // The point's tables are built first, so that the free memory is what it really leaves.
    own.begin();
    boolean fit =
        (bench.equals(context.bench) && context.pack.sharesDatasetWith(baseline.pack()))
            || Turns.MEMORY_MARGIN * baseline.peakDeviceMib()
                <= context.bench.call(new FindFreeMemory());
    Turns turns = new Turns(own, base, !fit);

    turns.makeRoomFor(base);
    GateResult gate = bench.call(new BuildAndGate(handle, baseline.variant(), base.datasetMib()));
    if (!gate.ok()) {
      return Outcome.ofWrong(
          "the baseline now fails its gate: " + gate.firstFailure().orElseThrow());
    }
    base.begin();
    turns.makeBatchesEquallyLong();
    turns.takePairs(
        Math.min(LONGEST_SECONDS, MOST_TIMES_THE_RAW_RUN * plan.rawSeconds()),
        context.starter.clock);

    Rate baselineRate;
    try {
      baselineRate = turns.checkedRate(base);
    } catch (WrongResultsException e) {
      // A fault of the baseline must not be blamed on the point.
      return Outcome.ofWrong("the baseline now gives wrong hashes: " + e.getMessage());
    }
    return Outcome.of(
        Relative.of(baseline.point(), turns.batchesPerTurn, turns.checkedRate(own), baselineRate));
  }
}
