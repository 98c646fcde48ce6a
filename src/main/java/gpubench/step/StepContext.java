package gpubench.step;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.result.Ceiling;
import gpubench.result.Outcome;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StepResult;
import gpubench.result.Usage;
import gpubench.task.Bench;
import gpubench.task.MeasureCeiling;
import gpubench.task.ReleasePack;
import gpubench.task.Task;
import gpubench.task.TimeBatches;
import gpubench.text.Text;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What the steps on one device work with. */
public final class StepContext {
  /** Keeps the run, and saves it after each change. */
  public interface Recorder {
    Run run();

    void update(UnaryOperator<Run> change);
  }

  public final RunPlan plan;
  public final Pack pack;
  public final DeviceInfo device;
  public final Bench bench;
  public final Progress log;
  public final Kernels kernels;
  private final Recorder recorder;

  public StepContext(RunPlan plan, Bench bench, Recorder recorder, Progress log) {
    this.plan = plan;
    this.bench = bench;
    this.recorder = recorder;
    this.log = log;
    pack = plan.pack();
    device = recorder.run().device();
    kernels = new Kernels(this);
  }

  public <R extends StepResult> R result(Class<R> type) {
    return recorder.run().result(type);
  }

  public void save(StepResult result) {
    recorder.update(run -> run.with(result));
  }

  /** Adds the work's time to the provenance. */
  public <T> T timed(String step, Supplier<T> work) {
    long start = System.nanoTime();
    T result = work.get();
    double seconds = (System.nanoTime() - start) / 1e9;
    recorder.update(run -> run.with(run.provenance().plusSeconds(step, seconds)));
    return result;
  }

  public <T> T timed(String step, Task<T> task) {
    return timed(step, () -> bench.call(task));
  }

  /** Saves the work as skipped if it fails in one of those ways, and lets the run go on. */
  public <T> void skipOn(
      Set<Failure> failures, String step, Consumer<Outcome<T>> save, Runnable work) {
    try {
      work.run();
    } catch (BenchException e) {
      if (!failures.contains(e.failure())) {
        throw e;
      }
      save.accept(skip(step, e.getMessage()));
    }
  }

  public <T> Outcome<T> skip(String step, String reason) {
    log.note(step + ": n/a: " + reason);
    return Outcome.ofSkipped(reason);
  }

  /** Times the honest kernel for the plan's batches, and then probes the ceiling. */
  public void timeBatches(String step, Pack of, int mib, Consumer<Outcome<Rate>> save) {
    Rate rate = timed(step, new TimeBatches(step, of, mib, plan.batches(), plan.sampleSize()));
    announce(step, rate);
    save.accept(Outcome.of(rate.with(rate.telemetry(), plan.unprobed())));
    save.accept(Outcome.of(rate.with(rate.telemetry(), ceiling(step, of, rate, false))));
  }

  public void announce(String step, Rate rate) {
    log.note(
        String.format(
            "%s: %s Mhash/s (wall clock %s) over %s s; %s",
            step,
            Text.rate(rate.mhashPerS()),
            Text.rate(rate.wallMhashPerS()),
            Text.fixed(rate.seconds(), 1),
            rate.checks()));
  }

  /** The probe is gpubench's own kernel, so a failure of it costs only the fraction. */
  public Outcome<Ceiling> ceiling(String step, Pack of, Rate rate, boolean withStreaming) {
    if (!plan.ceiling()) {
      return plan.unprobed();
    }
    try {
      Ceiling ceiling =
          timed("ceiling", new MeasureCeiling(of, rate, plan.batches(), withStreaming));
      log.note(step + ": " + ceiling.inWords(rate));
      return Outcome.of(ceiling);
    } catch (BenchException e) {
      if (e.failure() == Failure.STOPPED) {
        throw e;
      }
      return skip(step + ": ceiling", e.getMessage());
    }
  }

  /** Frees a pack that no later step needs, and keeps the facts of its binaries. */
  public void release(Pack done) {
    Usage usage = timed("provenance", new ReleasePack(done));
    recorder.update(run -> run.with(run.provenance().plus(usage)));
  }
}
