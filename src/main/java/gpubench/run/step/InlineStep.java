package gpubench.run.step;

import gpubench.child.task.ComparisonTasks.TimeInline;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.step.InlineResult;
import gpubench.results.step.InlineResult.Shortcut;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;

/**
 * Gates, tunes and times the inline kernel, which recomputes each item of the dataset and stores
 * none. Its rate over the honest rate shows whether storing the dataset pays.
 */
record InlineStep(String name) implements Step {

  @Override
  public InlineResult pending(RunPlan plan) {
    return InlineResult.of(Outcome.pending(), null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return plan.pack().usesPerHashMemory() ? 0 : Step.super.usualSeconds(plan);
  }

  @Override
  public void build(StepContext context) {
    if (!context.pack.roles(context.device.lane()).contains(Role.INLINE)) {
      String reason =
          context.pack.usesPerHashMemory()
              ? "each hash fills its own memory, so there is no dataset to recompute"
              : "the pack has no inline kernel";
      save(context, context.skip(name, reason));
      return;
    }
    Variant variant = context.kernels.firstVariant(Role.INLINE, context.plan.tuning().inline());
    context
        .attempt(() -> context.kernels.build(context.pack, Role.INLINE, variant))
        .ifPresent(error -> save(context, context.missing(name, error)));
  }

  @Override
  public void run(StepContext context) {
    if (context.result(InlineResult.class).inline().shortcut().isPending()) {
      Outcome<Shortcut> outcome = context.measure(name, () -> measure(context));
      outcome.figures().ifPresent(shortcut -> context.log.note(inWords(shortcut)));
      save(context, outcome);
    }
  }

  private Outcome<Shortcut> measure(StepContext context) {
    GateResult gate = context.kernels.gate(name, context.pack, Role.INLINE);
    context.save(InlineResult.of(Outcome.pending(), gate));
    if (!gate.cacheIntact()) {
      gate.requirePassed(context.pack);
    }
    if (!gate.ok()) {
      return Outcome.ofWrong(
          "the inline kernel fails the gate: "
              + gate.firstFailure().orElseThrow()
              + context.kernels.causeOfFailure(gate, Role.INLINE));
    }
    try {
      context.kernels.tune(Role.INLINE, context.plan.tuning().inline());
    } catch (WrongResultsException e) {
      // The timing below finds out whether the inline kernel or the memory is at fault.
      context.kernels.saveTuning(Role.INLINE, Outcome.ofWrong(e.getMessage()));
    }
    RunPlan plan = context.plan;
    return context.callAndRecordTime(
        name, new TimeInline(context.handle, plan.datasetMib(), plan.batches(), plan.sampleSize()));
  }

  private static void save(StepContext context, Outcome<Shortcut> outcome) {
    context.save(InlineResult.of(outcome, context.result(InlineResult.class).inline().gate()));
  }

  private static String inWords(Shortcut shortcut) {
    boolean verified = shortcut.inlineBatches().caveats().unverified() == null;
    return String.format(
        "inline: %s Mhash/s, %s of the honest %s; %s",
        shortcut.inlineBatches().text(),
        Text.fixed(shortcut.ratio(), 3),
        shortcut.honestBatches().text(),
        verified ? shortcut.checkedHashes() + " hashes checked" : "unverified");
  }
}
