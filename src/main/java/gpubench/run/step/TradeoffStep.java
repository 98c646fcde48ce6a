package gpubench.run.step;

import gpubench.child.task.ComparisonTasks.TimePartial;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.step.TradeoffResult;
import gpubench.results.step.TradeoffResult.StoredShare;
import gpubench.results.step.TradeoffResult.TradeoffPoint;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures the time-memory trade-off. For each share of --stored, it times the partial kernel,
 * which stores that share of the dataset and recomputes the remainder.
 */
record TradeoffStep(String name) implements Step {

  @Override
  public TradeoffResult pending(RunPlan plan) {
    List<StoredShare> shares = new ArrayList<>();
    plan.later()
        .storedPpm()
        .forEach(ppm -> shares.add(StoredShare.of(ppm, Outcome.pending(), null)));
    return new TradeoffResult(shares.isEmpty() ? null : shares);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return 2 * plan.later().storedPpm().size() * Step.super.usualSeconds(plan);
  }

  @Override
  public void build(StepContext context) {
    if (!context.plan.later().storedPpm().isEmpty()
        && !context.pack.roles(context.device.lane()).contains(Role.PARTIAL)) {
      giveUp(
          context,
          context.pack.usesPerHashMemory()
              ? "each hash fills its own memory, so there is no dataset to store a part of"
              : "the pack has no partial kernel; docs/packs.md says how to add one");
    }
  }

  @Override
  public void run(StepContext context) {
    for (int ppm : context.plan.later().storedPpm()) {
      if (!context.result(TradeoffResult.class).isPending(ppm)) {
        continue;
      }
      String step = TradeoffResult.nameOf(ppm / 1e4);
      BenchException error = context.attempt(() -> measure(step, ppm, context)).orElse(null);
      if (error instanceof CompileException) {
        // Every share uses the same kernel, so the other shares would fail too.
        giveUp(context, error.getMessage());
      } else if (error != null) {
        save(context, StoredShare.of(ppm, context.missing(step, error), null));
      }
    }
  }

  private void measure(String step, int ppm, StepContext context) {
    RunPlan plan = context.plan;
    TimePartial task =
        new TimePartial(context.handle, plan.datasetMib(), ppm, plan.batches(), plan.sampleSize());
    StoredShare entry = context.callAndRecordTime(name, task);
    entry.point().figures().ifPresent(point -> context.log.note(step + ": " + point.inWords()));
    context.missingUnlessMeasured(step, entry.point());
    save(context, entry);
  }

  /** Marks every share that has not been measured yet as missing. */
  private void giveUp(StepContext context, String reason) {
    Outcome<TradeoffPoint> missing = context.missing(name, reason);
    for (int ppm : context.plan.later().storedPpm()) {
      if (context.result(TradeoffResult.class).isPending(ppm)) {
        save(context, StoredShare.of(ppm, missing, null));
      }
    }
  }

  private static void save(StepContext context, StoredShare entry) {
    context.save(context.result(TradeoffResult.class).with(entry));
  }
}
