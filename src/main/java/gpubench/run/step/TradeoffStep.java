package gpubench.run.step;

import gpubench.child.task.TimePartial;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.step.TradeoffPoint;
import gpubench.results.step.TradeoffResult;
import gpubench.run.option.Converter;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import gpubench.text.Setting;
import java.util.List;
import picocli.CommandLine.Option;

/** Measures the curve between the honest kernel and the inline shortcut. */
public final class TradeoffStep implements Step<TradeoffResult> {
  private static final int MOST_SHARES = 32;

  @Option(
      names = "--stored",
      converter = Shares.class,
      paramLabel = "A,B,...",
      description = "Percentages of the dataset to store while recomputing the rest (none).")
  private Stored asked = new Stored(List.of());

  record Stored(List<Integer> ppm) {}

  @Override
  public String name() {
    return "stored part";
  }

  @Override
  public TradeoffResult pending(RunPlan plan) {
    return asked.ppm.isEmpty()
        ? new TradeoffResult(null)
        : new TradeoffResult(
            asked.ppm.stream()
                .map(ppm -> TradeoffResult.StoredShare.of(ppm, Outcome.pending(), null))
                .toList());
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return 2 * asked.ppm.size() * Step.super.usualSeconds(plan);
  }

  @Override
  public void build(StepContext context) {
    if (!asked.ppm.isEmpty() && !context.pack.roles(context.device.lane()).contains(Role.PARTIAL)) {
      giveUp(
          context,
          context.pack.usesPerHashMemory()
              ? "each hash fills its own memory, so there is no dataset to store a part of"
              : "the pack has no partial kernel; docs/packs.md says how to add one");
    }
  }

  @Override
  public void run(StepContext context) {
    for (int ppm : asked.ppm) {
      if (!context.result(TradeoffResult.class).isPending(ppm)) {
        continue;
      }
      String step = TradeoffResult.nameOf(ppm / 1e4);
      BenchException error = context.attempt(() -> measure(step, ppm, context)).orElse(null);
      if (error instanceof CompileException) {
        // Every share uses the same program.
        giveUp(context, error.getMessage());
      } else if (error != null) {
        save(context, TradeoffResult.StoredShare.of(ppm, context.missing(step, error), null));
      }
    }
  }

  private void measure(String step, int ppm, StepContext context) {
    RunPlan plan = context.plan;
    TradeoffResult.StoredShare entry =
        context.timed(
            name(),
            new TimePartial(
                context.handle, plan.datasetMib(), ppm, plan.batches(), plan.sampleSize()));
    entry.point().figures().ifPresent(point -> context.log.note(step + ": " + point.inWords()));
    context.missingUnlessMeasured(step, entry.point());
    save(context, entry);
  }

  /** Gives that reason to every share that has not been measured. */
  private void giveUp(StepContext context, String reason) {
    Outcome<TradeoffPoint> missing = context.missing(name(), reason);
    for (int ppm : asked.ppm) {
      if (context.result(TradeoffResult.class).isPending(ppm)) {
        save(context, TradeoffResult.StoredShare.of(ppm, missing, null));
      }
    }
  }

  private static void save(StepContext context, TradeoffResult.StoredShare entry) {
    context.save(context.result(TradeoffResult.class).with(entry));
  }

  static final class Shares implements Converter<Stored> {
    @Override
    public Stored read(Setting setting) {
      if (setting.items().size() > MOST_SHARES) {
        throw setting.invalid("up to " + MOST_SHARES + " percentages between commas");
      }
      return new Stored(
          setting.is("none")
              ? List.of()
              : setting.items().stream().map(Setting::percentAsPpm).distinct().sorted().toList());
    }
  }
}
