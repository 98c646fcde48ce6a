package gpubench.run.step;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.Reserve;
import gpubench.child.task.PackTasks.StartReference;
import gpubench.child.task.Tune;
import gpubench.child.task.Tune.TuningState;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Preparation;
import gpubench.results.Tuning;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Builds, gates and tunes a run's kernels, and records that in the run's {@link Preparation}. */
public final class KernelPreparer {
  private final StepContext context;
  private final Shape shape;
  private final Map<String, Double> buildMs = new LinkedHashMap<>();
  private final RememberedTunings remembered;
  private final Map<Role, Tuning> recalled = new HashMap<>();
  private Variant honest;
  private double tunedSeconds;

  KernelPreparer(StepContext context, Instant started) {
    this.context = context;
    RunPlan plan = context.plan;
    remembered = new RememberedTunings(plan, context.device, started, context.starter.environment);
    recall(Role.HONEST, plan.tuning().honest());
    recall(Role.INLINE, plan.tuning().inline());
    honest = firstVariant(Role.HONEST, plan.tuning().honest());
    shape = honestShape();
    Variant inline = context.plan.tuning().inline().variant();
    context.pack.shapeFor(
        context.device.features(), context.plan.target().shape(), inline, "--tune-inline");
  }

  private void recall(Role role, TuningPlan.Choice choice) {
    if (choice.search()) {
      remembered.take(role).ifPresent(tuning -> recalled.put(role, tuning));
    }
  }

  /**
   * Returns the variant to build and gate first: a remembered winner, or else the user's choice.
   */
  Variant firstVariant(Role role, TuningPlan.Choice choice) {
    Tuning earlier = recalled.get(role);
    return earlier == null ? choice.variant() : earlier.winner();
  }

  /** Keeps this run's tunings for later runs. Call it once every rate has been measured. */
  public void rememberTunings() {
    remembered.save();
  }

  /** Returns the shape in which the honest kernel of the run's pack is in use. */
  public Shape honestShape() {
    return context.pack.shapeFor(
        context.device.features(), context.plan.target().shape(), honest, "--tune");
  }

  /** Builds no more than the gate needs, so that its verdict comes early. */
  public void buildForTheGate() {
    context.bench.call(new StartReference(context.handle));
    buildWithItsSetup(context.pack, honest);
  }

  /** Builds the set-up kernels, and the honest kernel in that variant. */
  void buildWithItsSetup(Pack pack, Variant variant) {
    build(pack, Role.FILL, Variant.DEFAULT);
    build(pack, Role.HONEST, variant);
  }

  /** Builds the dataset and gates the honest kernel of the run's pack. Throws unless it passes. */
  public void gateTheHonestKernel() {
    context.callAndRecordTime("dataset", this::reserveDataset);
    GateResult gate =
        context.callAndRecordTime("gate", new GateKernel(context.handle, Role.HONEST));
    Preparation before = context.result(Preparation.class);
    context.save(new Preparation(before.build(), Outcome.of(gate), before.tuning()));
    gate.lines().forEach(context.log::note);
    FailedGate.requirePassed(gate, context.pack, context.bench, context.handle, Role.HONEST);
  }

  /** One build of the largest dataset serves every step, if the smaller ones are its prefixes. */
  private boolean reserveDataset() {
    Pack pack = context.pack;
    int needed = Math.max(context.plan.datasetMib(), pack.sizeMib());
    int wanted = needed;
    for (Step step : RunPlan.STEPS) {
      wanted = Math.max(wanted, step.largestDatasetMib(context));
    }
    if (!pack.recipe(context.device.lane()).guarantees(Guarantee.PREFIX_DATASET)) {
      return context.bench.call(new Reserve(context.handle, pack.sizeMib()));
    }
    // If only the larger dataset fails, the step that wants it will report that.
    Reserve largest = new Reserve(context.handle, wanted);
    if (wanted > needed && context.attempt(() -> context.bench.call(largest)).isEmpty()) {
      return true;
    }
    return context.bench.call(new Reserve(context.handle, needed));
  }

  /** Builds the kernel if the pack has it. A new variant and its time replace the old ones. */
  public void build(Pack pack, Role role, Variant variant) {
    if (pack.roles(context.device.lane()).contains(role)) {
      double millis =
          context.callAndRecordTime("build", new Build(context.handleOf(pack), role, variant));
      buildMs.put(pack.name() + " " + role, millis);
      Preparation before = context.result(Preparation.class);
      Preparation.BuildTimes build =
          new Preparation.BuildTimes(totalMs(), shape.name(), new LinkedHashMap<>(buildMs));
      context.save(new Preparation(Outcome.of(build), before.gate(), before.tuning()));
    }
  }

  public void announce() {
    String kernels = buildMs.size() + " kernels in the shape " + shape.name();
    context.log.note("build: " + Text.fixed(totalMs(), 0) + " ms for " + kernels);
  }

  /** Gates a later step's kernel, with the details in the log alone. */
  public GateResult gate(String step, Pack pack, Role role) {
    GateResult gate = context.callAndRecordTime(step, new GateKernel(context.handleOf(pack), role));
    gate.lines().forEach(line -> context.log.detail(step + ": " + line));
    String verdict = gate.passed() + "/" + gate.total() + (gate.ok() ? " PASS" : ", gate FAIL");
    if (!gate.notChecked().isEmpty()) {
      verdict += "; not checked: " + String.join("; ", gate.notChecked().keySet());
    }
    context.log.note(step + ": vectors " + verdict);
    return gate;
  }

  /**
   * Returns a full stop and sentences on why a shortcut failed its gate, or "" if nothing is known.
   */
  public String causeOfFailure(GateResult gate, Role role) {
    Bench.Checkpoint checkpoint = context.bench.checkpoint();
    Optional<String> cause =
        FailedGate.causeOf(gate, context.pack, context.bench, context.handle, role);
    if (cause.isPresent()) {
      // The search may have crashed the child, or let the kernel write to the tables.
      checkpoint.restart();
    }
    return cause.map(sentences -> ". " + sentences).orElse("");
  }

  /** Tunes a kernel of the run's pack that has passed the gate. */
  public void tune(Role role, TuningPlan.Choice choice) {
    if (!choice.search()) {
      boolean off = choice.equals(TuningPlan.Choice.NONE);
      saveTuning(role, Outcome.ofSkipped(off ? "it was turned off" : "pinned to " + choice));
      return;
    }
    String step = "tune " + role;
    Tuning tuning =
        recalled.containsKey(role) ? requireNonNull(recalled.get(role)) : searchNow(step, role);
    remembered.add(role, tuning);
    saveTuning(role, Outcome.of(tuning));
    context.log.note(step + ": " + tuning.inWords());
    build(context.pack, role, tuning.winner());
    honest = role.equals(Role.HONEST) ? tuning.winner() : honest;
  }

  private Tuning searchNow(String step, Role role) {
    TuningPlan plan = context.plan.tuning();
    double seconds =
        role.equals(Role.HONEST)
            ? plan.honestSeconds(context.device, context.pack)
            : plan.seconds(context.device) - tunedSeconds;
    Tune tune = new Tune(context.handle, role, context.plan.datasetMib(), plan.limit(seconds));
    Tuning tuning = context.callAndRecordTime(step, () -> search(tune, context.bench, context.log));
    tunedSeconds += Math.min(tuning.seconds(), seconds);
    return tuning;
  }

  /**
   * Runs the whole search. A candidate that crashes or hangs is dropped, and a new child process
   * tries the remaining candidates.
   */
  public static Tuning search(Tune tune, Bench bench, Progress progress) {
    Bench.Checkpoint checkpoint = bench.checkpoint();
    AtomicReference<TuningState> latest = new AtomicReference<>(tune.earlier());
    while (true) {
      try {
        return bench.call(tune.continuing(latest.get()), latest::set).soFar();
      } catch (BenchException e) {
        TuningState state = latest.get();
        // With no candidate running, the default variant itself has failed.
        if (state.running().isEmpty() || Bench.endsTheRun(e)) {
          throw e;
        }
        String dropped = String.join(" and ", state.running());
        progress.note("tune " + tune.role() + ": dropping " + dropped + ": " + e.firstLine());
        checkpoint.recoverFrom(e, progress);
        latest.set(state.afterFault(e.getMessage()));
      }
    }
  }

  /**
   * Adds the name of the tuned variant to the error of a crash or a hang in the raw run. The run
   * does not fall back to another variant, because this one has passed the gate and its trial, so
   * the card is as likely to be the cause.
   */
  public BenchException namingTheTunersChoice(BenchException error) {
    Outcome<Tuning> search = context.result(Preparation.class).tuning().get(Role.HONEST.name());
    Tuning tuning = search == null ? null : search.value();
    if (tuning == null
        || tuning.chosen().equals(tuning.defaultVariant())
        || !(error instanceof StoppedException)
        || Bench.endsTheRun(error)) {
      return error;
    }
    return new StoppedException(
        "%s The kernel ran as the tuner's choice, %s. To rule that choice out, use --tune none.",
        error.getMessage(), tuning.chosen());
  }

  public void saveTuning(Role role, Outcome<Tuning> search) {
    context.save(context.result(Preparation.class).withTuning(role, search));
  }

  private double totalMs() {
    return buildMs.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
