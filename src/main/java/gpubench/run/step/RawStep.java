package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.Probes;
import gpubench.child.task.SampleSize;
import gpubench.child.task.TimingTasks.Measurement;
import gpubench.child.task.TimingTasks.RunLength;
import gpubench.child.task.TimingTasks.TimeLength;
import gpubench.results.Ceiling;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Telemetry;
import gpubench.system.error.BenchException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.function.Consumer;

/**
 * The raw run, which measures the main rate. It times the tuned honest kernel for --minutes, and
 * alternates it with the probe that measures the memory's ceiling.
 */
record RawStep(String name) implements Step {

  // The usual length of a raw run that --precision ends early.
  private static final double PRECISE_SECONDS = 60;

  @Override
  public MainRate pending(RunPlan plan) {
    return MainRate.of(Outcome.pending(), plan.unprobed(), plan.options().raw().pricePerHour());
  }

  @Override
  public void run(StepContext context) {
    RunPlan plan = context.plan;
    Double precision = plan.options().raw().precision();
    double price = plan.options().raw().pricePerHour();
    Outcome<Ceiling> unprobed = tuneTheProbe(context);
    Consumer<Outcome<Rate>> save =
        raw ->
            context.save(
                MainRate.of(raw, raw.figures().map(Rate::ceiling).orElse(unprobed), price));
    double seconds = plan.rawSeconds();
    double usualSeconds = precision == null ? seconds : Math.min(seconds, PRECISE_SECONDS);
    Measurement.Probing probing =
        unprobed.isPending() ? plan.probing(context.device, usualSeconds, probeTrials(plan)) : null;
    RunLength length = new RunLength(seconds, precision);
    SampleSize sample = SampleSize.ofTheMainRate(plan.tuning().quick(), seconds);
    TimeLength task =
        new TimeLength(name, context.handle, plan.datasetMib(), length, sample, probing);
    Consumer<Rate> savePartial = soFar -> save.accept(Outcome.ofPartial(soFar));
    Rate rate;
    try {
      rate = context.callAndRecordTime(name, () -> context.bench.call(task, savePartial));
    } catch (WrongResultsException e) {
      // Nobody knows when the fault began, so the partial figures are dropped too.
      save.accept(Outcome.ofWrong(e.getMessage()));
      throw e;
    } catch (BenchException e) {
      throw context.kernels.namingTheTunersChoice(e);
    }
    context.announce(name, rate);
    save.accept(Outcome.of(rate));
    announce(rate, context.result(MainRate.class), line -> context.log.note(name + ": " + line));
  }

  /** Tunes the probe. Returns a pending ceiling, or the reason why there will be no ceiling. */
  private Outcome<Ceiling> tuneTheProbe(StepContext context) {
    RunPlan plan = context.plan;
    String step = StepContext.ceilingOf(name);
    Outcome<Ceiling> ceiling = context.ceilingBeforeTiming(context.pack);
    if (!ceiling.isPending()) {
      if (plan.options().ceiling()) {
        context.log.note(step + ": n/a: " + ceiling.skipped());
      }
      return ceiling;
    }
    Probes.SearchProbe search =
        new Probes.SearchProbe(context.handle, plan.datasetMib(), probeTrials(plan));
    Bench.Checkpoint checkpoint = context.bench.checkpoint();
    try {
      context.callAndRecordTime("ceiling", search);
    } catch (WrongResultsException e) {
      // Wrong sums of the probe say nothing about the hashes, which have checks of their own.
      return context.missing(step, e);
    } catch (BenchException e) {
      checkpoint.recoverFrom(e, context.log);
      return context.missing(step, e);
    }
    return ceiling;
  }

  private static int probeTrials(RunPlan plan) {
    return Math.min(Probes.MOST_TRIALS, 32 * plan.batches());
  }

  private void announce(Rate rate, MainRate result, Consumer<String> note) {
    if (rate.spread().isPresent()) {
      var spread = rate.spread().get();
      String interval = "no useful interval";
      if (rate.interval().isPresent()) {
        interval =
            rate.intervalInWords() + " (" + Text.percent(spread.ci95Relative()) + " either way)";
      }
      String median = rate.unit().number(spread.medianMhashPerS());
      String low = rate.unit().number(spread.p5MhashPerS());
      String high = rate.unit().number(spread.p95MhashPerS());
      String usual = "median " + median + ", 5th to 95th percentile " + low + " to " + high;
      note.accept(interval + "; " + usual + "; drift " + Text.percent(spread.drift()));
    }
    Telemetry telemetry = rate.telemetry();
    if (telemetry != null && telemetry.meanWatts() != null && telemetry.joulesPerMhash() != null) {
      String watts = Text.fixed(telemetry.meanWatts(), 0);
      String energy = MainRate.energyInWords(rate, telemetry.joulesPerMhash());
      note.accept(watts + " W and " + energy + ", by " + telemetry.energyFrom());
    }
    result.costInWords().ifPresent(note);
  }
}
