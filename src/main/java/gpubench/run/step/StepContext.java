package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.child.task.Probes;
import gpubench.child.task.Task;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Role;
import gpubench.results.Ceiling;
import gpubench.results.Doubt;
import gpubench.results.Outcome;
import gpubench.results.Provenance.Usage;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.run.process.ChildStarter;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What the steps of one device's run work with: the plan, the child process, the run's results so
 * far, and the log. A step sends tasks with {@link #callAndRecordTime} and stores its result with
 * {@link #save}. It wraps work that the run can do without in {@link #attempt} or {@link #measure}:
 *
 * <pre>{@code
 * Outcome<Figure> figure = context.measure(name, () -> context.callAndRecordTime(name, new MyTask(handle)));
 * context.save(new MyResult(figure));
 * }</pre>
 */
public final class StepContext {
  /** Keeps the run, and saves it after each change. */
  public interface Recorder {
    Run run();

    void update(UnaryOperator<Run> change);
  }

  public final RunPlan plan;
  public final Pack pack;

  /** The handle of {@link #pack} on the bench. */
  public final PackHandle handle;

  public final DeviceInfo device;
  public final ChildStarter starter;
  public final Bench bench;
  public final Progress log;
  public final KernelPreparer kernels;
  private final Recorder recorder;
  private final Map<Pack, PackHandle> handles = new LinkedHashMap<>();
  private final Set<Doubt> missingFigures = new CopyOnWriteArraySet<>();
  private boolean releasedEach = true;

  /** Takes a bench on which the plan's pack is loaded under that handle. */
  public StepContext(
      RunPlan plan,
      ChildStarter starter,
      Bench bench,
      PackHandle handle,
      Recorder recorder,
      Progress log) {
    this.plan = plan;
    this.starter = starter;
    this.bench = bench;
    this.handle = handle;
    this.recorder = recorder;
    this.log = log;
    pack = plan.pack();
    handles.put(pack, handle);
    device = recorder.run().device();
    kernels = new KernelPreparer(this, Instant.parse(recorder.run().started()));
  }

  /** Returns the handle of any pack, which is loaded at the first call. */
  public PackHandle handleOf(Pack any) {
    return handles.computeIfAbsent(any, bench::load);
  }

  public <R extends StepResult> R result(Class<R> type) {
    return recorder.run().result(type);
  }

  public void save(StepResult result) {
    recorder.update(run -> run.with(result));
  }

  /** Does the work, and adds its wall time to the seconds that result.json lists for that step. */
  public <T> T callAndRecordTime(String step, Supplier<T> work) {
    long start = starter.clock.nanos();
    T result = work.get();
    double seconds = starter.clock.secondsSince(start);
    recorder.update(run -> run.with(run.provenance().plusSeconds(step, seconds)));
    return result;
  }

  public <T> T callAndRecordTime(String step, Task<T> task) {
    return callAndRecordTime(step, () -> bench.call(task));
  }

  /**
   * Does work that the run can do without, and returns its failure if it has one. A {@code
   * WrongResultsException} or {@code CardFault} is rethrown, since it ends the run.
   */
  public Optional<BenchException> attempt(Runnable work) {
    Bench.Checkpoint checkpoint = bench.checkpoint();
    try {
      work.run();
      return Optional.empty();
    } catch (BenchException e) {
      checkpoint.recoverFrom(e, log);
      return Optional.of(e);
    }
  }

  /** Attempts the work for one figure, which is {@link #missing} unless the work gives it. */
  public <T> Outcome<T> measure(String step, Supplier<Outcome<T>> work) {
    Bench.Checkpoint checkpoint = bench.checkpoint();
    try {
      Outcome<T> outcome = work.get();
      missingUnlessMeasured(step, outcome);
      return outcome;
    } catch (BenchException e) {
      checkpoint.recoverFrom(e, log);
      return missing(step, e);
    }
  }

  /** Returns the outcome of a figure that does not apply here and that nobody asked for. */
  public <T> Outcome<T> skip(String step, String reason) {
    log.note(step + ": n/a: " + reason);
    return Outcome.ofSkipped(reason);
  }

  /**
   * Returns the outcome of a figure that failed, or that the user asked for and cannot have. The
   * run gets a doubt of the kind "missing".
   */
  public <T> Outcome<T> missing(String step, String reason) {
    String brief = brief(reason);
    String message = Text.oneLine("no figure for " + step + ": " + brief);
    if (missingFigures.add(Doubt.Kind.MISSING.about(step, message))) {
      log.note(step + ": n/a: " + reason);
      recorder.update(UnaryOperator.identity());
    }
    return Outcome.ofSkipped(brief);
  }

  /** Cuts a compiler's log, which follows the first line, down to its first error. */
  private static String brief(String reason) {
    List<String> lines = reason.lines().toList();
    if (lines.size() < 2) {
      return reason;
    }
    Stream<String> errors = lines.stream().skip(1).filter(line -> line.contains("error"));
    String firstError = errors.findFirst().orElse(lines.get(1));
    return lines.getFirst() + " " + firstError.strip() + " (run.log has the rest)";
  }

  public <T> Outcome<T> missing(String step, BenchException error) {
    return missing(step, error.getMessage());
  }

  /** Reports the figure as {@link #missing} if the child process gave a reason in its place. */
  public void missingUnlessMeasured(String step, Outcome<?> outcome) {
    if (outcome.skipped() != null) {
      missing(step, outcome.skipped());
    }
  }

  /** Returns a doubt for each figure that is {@link #missing} so far. */
  public List<Doubt> missingFigures() {
    return List.copyOf(missingFigures);
  }

  /** Names the ceiling of that step's rate in messages. */
  public static String ceilingOf(String step) {
    return "ceiling of " + step;
  }

  /** Returns pending if the probe is to run beside the pack's hash, or else why it is not. */
  public Outcome<Ceiling> ceilingBeforeTiming(Pack of) {
    Optional<String> whyNone = Probes.whyNone(of, device.lane());
    return plan.options().ceiling() && whyNone.isPresent()
        ? Outcome.ofSkipped(whyNone.get())
        : plan.unprobed();
  }

  /** Logs a rate and its ceiling, which is missing if the probe was tried and failed. */
  public void announce(String step, Rate rate) {
    String wall = rate.unit().number(rate.timing().wallMhashPerS());
    String seconds = Text.fixed(rate.timing().seconds(), 1);
    String timing = rate.inWords() + " (wall clock " + wall + ") over " + seconds + " s";
    log.note(step + ": " + timing + "; " + rate.checksInWords());
    if (rate.inFlight() != null) {
      log.note(step + ": " + rate.inFlight().inWords());
    }
    rate.probed().ifPresent(ceiling -> log.note(step + ": " + ceiling.inWords(rate)));
    if (rate.ceiling() != null) {
      missingUnlessMeasured(ceilingOf(step), rate.ceiling());
    }
  }

  /** Frees a pack that no later step needs, and keeps the facts of its binaries. */
  public void release(Pack done) {
    PackHandle released = handles.remove(done);
    if (released != null) {
      ReleasePack task = new ReleasePack(released, rolesWithARecordedBinary(done));
      Optional<BenchException> failure =
          attempt(() -> addToTheProvenance(callAndRecordTime("provenance", task)));
      failure.ifPresent(error -> missing("provenance of " + done.name(), error));
      releasedEach &= failure.isEmpty();
    }
  }

  /**
   * PoCL compiles a program again to give out its binary, so a quick run on a CPU asks for only
   * one.
   */
  private List<Role> rolesWithARecordedBinary(Pack of) {
    if (plan.tuning().quick() && device.kind() == DeviceInfo.Kind.CPU) {
      return of.equals(pack) ? List.of(Role.HONEST) : List.of();
    }
    return List.copyOf(of.roles(device.lane()));
  }

  private void addToTheProvenance(Usage usage) {
    recorder.update(run -> run.with(run.provenance().plus(usage)));
  }

  /** Returns false if a pack of this run may still hold memory, because its release failed. */
  public boolean releaseAll() {
    List.copyOf(handles.keySet()).forEach(this::release);
    return releasedEach;
  }
}
