package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.TimingTasks.Measurement;
import gpubench.child.task.TimingTasks.TimeSizes;
import gpubench.pack.Pack;
import gpubench.results.Ceiling;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Times a pack's honest kernel at several dataset sizes, in turns with the probe. A failure at one
 * size costs only that size, and a failure of the probe only that size's ceiling. The unfinished
 * sizes are then timed again from the start.
 */
public final class SizeTiming {
  private static final int PROBE_TRIALS = 48;

  /** {@code step} names the size in messages. The pack may refuse an {@code optional} size. */
  public record WantedSize(String step, int mib, boolean optional) {}

  private final StepContext context;
  private final Pack pack;
  private final BiConsumer<Integer, Outcome<Rate>> save;
  private final Map<Integer, WantedSize> unfinished = new LinkedHashMap<>();
  private final Map<Integer, Outcome<Ceiling>> lostCeilings = new HashMap<>();
  private TimeSizes.State latest = new TimeSizes.State(Map.of(), 0, false);

  /** {@code save} gets each size's outcome once, as soon as it is known. */
  public SizeTiming(
      StepContext context,
      Pack pack,
      List<WantedSize> sizes,
      BiConsumer<Integer, Outcome<Rate>> save) {
    this.context = context;
    this.pack = pack;
    this.save = save;
    sizes.forEach(size -> unfinished.put(size.mib, size));
  }

  /** The time goes into the provenance under the name {@code step}. */
  public void run(String step) {
    Bench.Checkpoint checkpoint = context.bench.checkpoint();
    while (!unfinished.isEmpty()) {
      latest = new TimeSizes.State(Map.of(), 0, false);
      try {
        receive(context.callAndRecordTime(step, () -> context.bench.call(task(), this::receive)));
      } catch (BenchException e) {
        checkpoint.recoverFrom(e, context.log);
        if (!unfinished.isEmpty()) {
          recordTheLoss(e);
        }
      }
    }
  }

  private TimeSizes task() {
    RunPlan plan = context.plan;
    int trials = Math.min(PROBE_TRIALS, 4 * plan.batches());
    Measurement.Probing probing = plan.probing(context.device, 0.2 * plan.batches(), trials);
    List<TimeSizes.TimedSize> sizes = new ArrayList<>();
    for (WantedSize size : unfinished.values()) {
      boolean probed = ceilingBeforeTiming(size).isPending();
      sizes.add(new TimeSizes.TimedSize(size.step, size.mib, probed ? probing : null));
    }
    return new TimeSizes(context.handleOf(pack), sizes, plan.batches(), plan.sampleSize());
  }

  private void receive(TimeSizes.State state) {
    latest = state;
    for (WantedSize size : List.copyOf(unfinished.values())) {
      Outcome<Rate> outcome = state.rates().get(size.mib);
      if (outcome == null) {
        continue;
      }
      context.missingUnlessMeasured(size.step, outcome);
      outcome.figures().ifPresent(rate -> context.announce(size.step, rate));
      Outcome<Ceiling> whyNone = ceilingBeforeTiming(size);
      boolean unprobed = outcome.figures().map(Rate::ceiling).isEmpty();
      finish(size, unprobed ? outcome.map(rate -> rate.with(rate.telemetry(), whyNone)) : outcome);
    }
  }

  /** The error costs a size's ceiling if the probe was running, and otherwise its rate. */
  private void recordTheLoss(BenchException error) {
    WantedSize size =
        unfinished.getOrDefault(latest.currentMib(), unfinished.values().iterator().next());
    if (latest.inProbe()) {
      lostCeilings.put(size.mib, context.missing(StepContext.ceilingOf(size.step), error));
    } else if (size.optional && error instanceof BadInputException) {
      finish(size, context.skip(size.step, error.getMessage()));
    } else {
      finish(size, context.missing(size.step, error));
    }
  }

  private void finish(WantedSize size, Outcome<Rate> outcome) {
    unfinished.remove(size.mib);
    save.accept(size.mib, outcome);
  }

  private Outcome<Ceiling> ceilingBeforeTiming(WantedSize size) {
    return lostCeilings.getOrDefault(size.mib, context.ceilingBeforeTiming(pack));
  }
}
