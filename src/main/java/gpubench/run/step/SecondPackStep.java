package gpubench.run.step;

import gpubench.child.task.GateTasks.CollectAnswers;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.SecondPackResult;
import gpubench.run.step.SizeTiming.WantedSize;
import java.util.List;
import java.util.Map;

/** Times the pack of --pack2 with the first pack's tuning, so that only the hash differs. */
record SecondPackStep(String name) implements Step {

  @Override
  public SecondPackResult pending(RunPlan plan) {
    Pack second = plan.later().secondPack();
    if (second != null) {
      return SecondPackResult.of(second, Outcome.pending(), null);
    }
    Outcome<Rate> none = Outcome.ofSkipped("no second pack was asked for");
    return new SecondPackResult(new SecondPackResult.SecondPack(null, none, null));
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return plan.later().secondPack() == null ? 0 : Step.super.usualSeconds(plan);
  }

  @Override
  public void build(StepContext context) {
    Pack second = context.plan.later().secondPack();
    if (second != null && !second.equals(context.pack)) {
      attempt(
          second,
          context,
          () -> context.kernels.buildWithItsSetup(second, variantFor(second, context)));
    }
  }

  @Override
  public void run(StepContext context) {
    Pack second = context.plan.later().secondPack();
    if (second == null || !context.result(SecondPackResult.class).pack2().rate().isPending()) {
      return;
    }

    attempt(second, context, () -> time(second, context));
    if (!second.equals(context.pack)) {
      context.release(second);
    }
  }

  private static void attempt(Pack second, StepContext context, Runnable work) {
    context.attempt(work).ifPresent(error -> save(context, context.missing(nameOf(second), error)));
  }

  private static void time(Pack second, StepContext context) {
    String step = nameOf(second);
    context.kernels.build(second, Role.HONEST, variantFor(second, context));
    if (!second.equals(context.pack)) {
      // Two datasets may not fit.
      context.bench.call(new FreeTables(context.handle));
    }
    GateResult gate = context.kernels.gate(step, second, Role.HONEST);
    context.save(SecondPackResult.of(second, Outcome.pending(), gate));
    gate.requirePassed(second);
    Map<String, String> answers =
        context.callAndRecordTime(
            step, new CollectAnswers(context.handleOf(second), second.sizeMib()));
    context.save(context.result(SecondPackResult.class).withAnswers(answers));
    List<WantedSize> ownSize = List.of(new WantedSize(step, second.sizeMib(), false));
    new SizeTiming(context, second, ownSize, (_, rate) -> save(context, rate)).run(step);
  }

  /** Returns the variant that the first pack has at the moment, if the second pack offers it. */
  private static Variant variantFor(Pack second, StepContext context) {
    Variant variant = context.kernels.honestShape().variant();
    boolean offered =
        second.equals(context.pack) || second.offers(context.device.features(), variant);
    return offered ? variant : Variant.DEFAULT;
  }

  private static String nameOf(Pack second) {
    return "pack " + second.name();
  }

  private static void save(StepContext context, Outcome<Rate> rate) {
    context.save(context.result(SecondPackResult.class).withRate(rate));
  }
}
