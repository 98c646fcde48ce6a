package gpubench.run.step;

import gpubench.child.task.CollectAnswers;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.SecondPackResult;
import gpubench.run.option.Converter;
import gpubench.run.option.FromVariable;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Times another pack as the first was tuned, so that their rates differ by the hash alone. */
public final class SecondPackStep implements Step<SecondPackResult> {
  @FromVariable(value = "PACK2", namesAPack = true)
  @Option(
      names = "--pack2",
      defaultValue = "hourly",
      converter = PackOrNone.class,
      paramLabel = "P",
      description = "The second pack, or none (PACK2; hourly).")
  private Optional<Pack> pack = Optional.empty();

  @Override
  public String name() {
    return "second pack";
  }

  @Override
  public SecondPackResult pending(RunPlan plan) {
    return pack.map(second -> SecondPackResult.of(second, Outcome.pending(), null))
        .orElse(
            new SecondPackResult(
                new SecondPackResult.SecondPack(
                    null, Outcome.ofSkipped("no second pack was asked for"), null)));
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return pack.isEmpty() ? 0 : Step.super.usualSeconds(plan);
  }

  @Override
  public void build(StepContext context) {
    Pack second = pack.orElse(context.pack);
    if (!second.equals(context.pack)) {
      attempt(
          second,
          context,
          () -> {
            context.kernels.build(second, Role.FILL, Variant.DEFAULT);
            context.kernels.build(second, Role.HONEST, Variant.DEFAULT);
          });
    }
  }

  @Override
  public void run(StepContext context) {
    if (!context.result(SecondPackResult.class).pack2().rate().isPending()) {
      return;
    }
    Pack second = pack.orElseThrow();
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
    Variant variant = context.kernels.honestShape().variant();
    if (second.offers(context.device.features(), variant)) {
      context.kernels.build(second, Role.HONEST, variant);
    }
    if (!second.equals(context.pack)) {
      // Two datasets may not fit.
      context.bench.call(new FreeTables(context.handle));
    }
    GateResult gate = context.kernels.gate(step, second, Role.HONEST);
    context.save(SecondPackResult.of(second, Outcome.pending(), gate));
    gate.requirePassed(second);
    Map<String, String> answers =
        context.timed(step, new CollectAnswers(context.handleOf(second), second.datasetMib()));
    context.save(context.result(SecondPackResult.class).withAnswers(answers));
    List<SizeTiming.Size> ownSize = List.of(new SizeTiming.Size(step, second.datasetMib(), false));
    new SizeTiming(context, second, ownSize, (_, rate) -> save(context, rate)).run(step);
  }

  private static String nameOf(Pack second) {
    return "pack " + second.name();
  }

  private static void save(StepContext context, Outcome<Rate> rate) {
    context.save(context.result(SecondPackResult.class).withRate(rate));
  }

  static final class PackOrNone implements Converter<Optional<Pack>> {
    @Override
    public Optional<Pack> read(Setting setting) {
      return setting.is("none") ? Optional.empty() : Optional.of(Packs.find(setting));
    }
  }
}
