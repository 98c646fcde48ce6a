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
import gpubench.task.Measurement;
import gpubench.task.ReleasePack;
import gpubench.task.Task;
import gpubench.task.TimeSizes;
import gpubench.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What the steps on one device work with. */
public final class StepContext {
  private static final int PROBE_TRIALS = 48;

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

  /**
   * Times the honest kernel for the plan's batches at each size, in turns with the probe. {@code
   * save} gets each size's outcome once, as soon as it is known.
   */
  public void timeSizes(
      String step, Pack of, List<TimeSizes.Size> sizes, BiConsumer<Integer, Outcome<Rate>> save) {
    Measurement.Plan each =
        new Measurement.Plan(
            plan.sampleSize(),
            plan.probing(device, 0.2 * plan.batches(), Math.min(PROBE_TRIALS, 4 * plan.batches())));
    Set<Integer> saved = new HashSet<>();
    Consumer<Map<Integer, Outcome<Rate>>> saveTheNew =
        rates -> {
          for (TimeSizes.Size size : sizes) {
            Outcome<Rate> outcome = rates.get(size.mib());
            if (outcome != null && saved.add(size.mib())) {
              outcome
                  .figures()
                  .ifPresentOrElse(
                      rate -> announce(size.step(), rate),
                      () -> log.note(size.step() + ": n/a: " + outcome.skipped()));
              save.accept(
                  size.mib(), outcome.map(rate -> rate.with(rate.telemetry(), ceilingOf(rate))));
            }
          }
        };
    saveTheNew.accept(
        timed(step, () -> bench.call(new TimeSizes(of, sizes, plan.batches(), each), saveTheNew)));
  }

  private Outcome<Ceiling> ceilingOf(Rate rate) {
    return Objects.requireNonNullElse(rate.ceiling(), plan.unprobed());
  }

  public void announce(String step, Rate rate) {
    log.note(
        String.format(
            "%s: %s (wall clock %s) over %s s; %s",
            step,
            rate.inWords(),
            rate.unit().number(rate.wallMhashPerS()),
            Text.fixed(rate.seconds(), 1),
            rate.checks()));
    Optional.ofNullable(rate.inFlight())
        .ifPresent(round -> log.note(step + ": " + round.inWords()));
    Optional.ofNullable(rate.ceiling())
        .map(
            ceiling ->
                ceiling
                    .figures()
                    .map(found -> found.inWords(rate))
                    .orElse("ceiling: n/a: " + ceiling.skipped()))
        .ifPresent(line -> log.note(step + ": " + line));
  }

  /** Frees a pack that no later step needs, and keeps the facts of its binaries. */
  public void release(Pack done) {
    Usage usage = timed("provenance", new ReleasePack(done));
    recorder.update(run -> run.with(run.provenance().plus(usage)));
  }
}
