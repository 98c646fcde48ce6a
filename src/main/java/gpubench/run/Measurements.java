package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.kernel.SetupRunner;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.recipe.Guarantee;
import gpubench.recipe.Role;
import gpubench.result.Ceiling;
import gpubench.result.GateResult;
import gpubench.result.InlineResult;
import gpubench.result.Rate;
import gpubench.result.Usage;
import gpubench.serve.Serve;
import gpubench.serve.WorkerProcess;
import gpubench.task.Bench;
import gpubench.task.DeviceContext;
import gpubench.task.GateKernel;
import gpubench.task.MeasureCeiling;
import gpubench.task.ReleasePack;
import gpubench.task.Task;
import gpubench.task.TimeBatches;
import gpubench.text.Text;
import gpubench.timing.RunLength;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The steps that run on the device, from the build to the inline shortcut, to be called in order.
 */
final class Measurements {
  private final Bench bench;
  private final RunPlan plan;
  private final Pack pack;
  private final DeviceInfo device;
  private final Steps steps;
  private final Progress log;
  private final Kernels kernels;
  private List<Integer> sweepMib = List.of();
  private Optional<String> inlineProblem = Optional.empty();

  Measurements(Bench bench, RunPlan plan, DeviceInfo device, Steps steps) {
    this.bench = bench;
    this.plan = plan;
    this.pack = plan.pack();
    this.device = device;
    this.steps = steps;
    log = steps.log();
    kernels = new Kernels(bench, plan, device, steps);
  }

  /** No more than the gate needs, so that its verdict comes early. */
  void buildForTheGate() {
    bench.call(new StartReference(pack));
    kernels.build(pack, Role.FILL, Variant.DEFAULT);
    kernels.build(pack, Role.HONEST, plan.tuning().honest().variant());
  }

  /** The worker needs a pack that has passed, so one gate serves for both. */
  void gate(String label) {
    steps.timed("dataset", this::reserveDataset);
    List<String> replies = new ArrayList<>();
    GateResult gate = steps.timed("gate", () -> bench.call(new GateKernel(pack, Role.HONEST)));
    if (gate.ok()) {
      WorkerProcess process =
          new WorkerProcess(bench, device, pack, plan.tuning().honest().variant(), () -> bench);
      Serve.run(
          process,
          pack.name(),
          label,
          new StringReader("quit\n"),
          line -> replies.add(line.strip()),
          log);
    }
    steps.update(
        run -> {
          run.gate = new Outcome.Measured<>(gate);
          run.workerReplies = replies;
        });
    gate.lines().forEach(log::note);
    gate.requirePassed(pack);
    replies.forEach(reply -> log.note("worker: " + reply));
  }

  /** So that a compile error shows before anything is timed. */
  void buildTheRest() {
    Pack second = plan.pack2();
    if (second != null && !second.equals(pack)) {
      kernels.build(second, Role.FILL, Variant.DEFAULT);
      kernels.build(second, Role.HONEST, Variant.DEFAULT);
    }
    if (pack.roles(device.lane()).contains(Role.INLINE)) {
      buildInline();
    } else {
      inlineProblem = Optional.of("the pack has no inline kernel");
    }
    kernels.announce();
  }

  private void buildInline() {
    try {
      kernels.build(pack, Role.INLINE, plan.tuning().inline().variant());
    } catch (BenchException e) {
      if (e.failure() != Failure.COMPILE_ERROR) {
        throw e;
      }
      log.note("warning: " + e.getMessage());
      inlineProblem =
          Optional.of("the inline kernel does not compile; run.log has the compiler's log");
    }
  }

  void takeAll() {
    steps.enter(Stage.TUNING);
    Variant tuned = kernels.tune(pack, Role.HONEST, plan.datasetMib());
    steps.enter(Stage.RAW);
    raw();
    steps.enter(Stage.SWEEP);
    sweepMib.forEach(this::sweepPoint);
    steps.folder().read(Findings::knee).ifPresent(log::note);
    inCache();
    if (plan.pack2() != null) {
      steps.enter(Stage.SECOND_PACK);
      secondPack(plan.pack2(), tuned);
    }
    steps.enter(Stage.INLINE);
    Outcome<RunRecord.Inline> inline =
        inlineProblem.isPresent()
            ? steps.skip("inline", inlineProblem.get())
            : steps.ifItFits("inline", this::inline);
    steps.update(run -> run.inline = inline);
    Map<String, Device.Binary> binaries = new TreeMap<>();
    Stream.concat(Stream.of(pack), Stream.ofNullable(plan.pack2()))
        .distinct()
        .forEach(
            each -> {
              Usage usage = steps.timed("provenance", () -> bench.call(new ReleasePack(each)));
              binaries.putAll(usage.binaries());
              steps.update(
                  run ->
                      run.usage = new Usage(binaries, usage.peakDeviceMib(), usage.peakHostMib()));
            });
    steps.enter(Stage.COMPILE_TIMES);
  }

  /**
   * A built-in family's smaller dataset is a prefix of its larger one, so one build serves the raw
   * run and the sweep.
   */
  private int reserveDataset() {
    int room = bench.call(new FindRoom(pack));
    sweepMib = plan.sweepMib() != null ? plan.sweepMib() : Sweep.automatic(device.cacheKib(), room);
    steps.update(run -> sweepMib.forEach(mib -> run.sweep.put(mib, Outcome.notReached())));
    if (!pack.recipe(device.lane()).guarantees(Guarantee.PREFIX_DATASET)) {
      bench.call(new Reserve(pack, pack.datasetMib()));
      return pack.datasetMib();
    }
    int needed = Math.max(plan.datasetMib(), pack.datasetMib());
    int wanted =
        sweepMib.stream()
            .filter(mib -> mib <= room && pack.objectionTo(mib).isEmpty())
            .reduce(needed, Math::max);
    try {
      bench.call(new Reserve(pack, wanted));
      return wanted;
    } catch (BenchException e) {
      if (e.failure() != Failure.OUT_OF_MEMORY || wanted == needed) {
        throw e;
      }
      bench.call(new Reserve(pack, needed));
      return needed;
    }
  }

  private void raw() {
    RunLength length = new RunLength(plan.minutes() * 60, plan.precision());
    Rate rate;
    try {
      rate =
          steps.timed(
              "raw",
              () ->
                  bench.call(
                      new TimeLength(pack, plan.datasetMib(), length),
                      soFar -> steps.update(run -> run.raw = new Outcome.Partial<>(soFar))));
    } catch (BenchException e) {
      // Nobody knows when the fault set in, so the figures so far go too.
      if (e.failure() == Failure.WRONG_RESULTS) {
        steps.update(run -> run.raw = new Outcome.Wrong<>(e.getMessage()));
      }
      throw e;
    }
    Outcome<Rate> raw = announce("raw", rate);
    steps.update(run -> run.raw = raw);
    Findings.aboutTheRawRun(rate, plan).forEach(line -> log.note("raw: " + line));
    ceiling(RunRecord.RAW, pack, raw);
  }

  private void sweepPoint(int mib) {
    String step = RunRecord.sweepStep(mib);
    Outcome<Rate> point =
        pack.objectionTo(mib)
            .map(reason -> steps.<Rate>skip(step, reason))
            .orElseGet(() -> steps.ifItFits(step, () -> timeBatches(step, pack, mib)));
    steps.update(run -> run.sweep.put(mib, point));
    ceiling(step, pack, point);
  }

  /**
   * A sweep that starts above the cache compares sizes that all miss it, so this adds one that
   * hits.
   */
  private void inCache() {
    String step = RunRecord.IN_CACHE;
    int mib = Sweep.insideTheCache(device.cacheKib());
    Outcome<Rate> point =
        reasonToSkipInCache(mib)
            .<Outcome<Rate>>map(Outcome.Skipped::new)
            .orElseGet(() -> steps.ifPossible(step, () -> timeBatches(step, pack, mib)));
    steps.update(run -> run.inCache = point);
    ceiling(step, pack, point);
  }

  private Optional<String> reasonToSkipInCache(int mib) {
    if (sweepMib.isEmpty()) {
      return Optional.of("no sweep was asked for");
    }
    if (Collections.min(sweepMib) <= mib) {
      return Optional.of("the sweep starts inside the cache");
    }
    if (pack.objectionTo(mib).isEmpty()
        && pack.algorithm().isEmpty()
        && pack.vectors().at(mib).isEmpty()) {
      return Optional.of("the pack has no reference, and no vectors at " + mib + " MiB");
    }
    return pack.objectionTo(mib);
  }

  /** It runs as the first pack was tuned, so that their rates differ by the hash alone. */
  private void secondPack(Pack second, Variant tuned) {
    String step = RunRecord.packStep(second);
    Outcome<Rate> rate =
        steps.ifItFits(
            step,
            () -> {
              Variant variant =
                  pack.shapeFor(device.features(), plan.target().shape(), tuned, "--tune")
                      .variant();
              if (second.offers(device.features(), variant)) {
                kernels.build(second, Role.HONEST, variant);
              }
              GateResult gate = gateBriefly(step, second, Role.HONEST);
              steps.update(run -> run.pack2Gate = new Outcome.Measured<>(gate));
              gate.requirePassed(second);
              return timeBatches(step, second, second.datasetMib());
            });
    steps.update(run -> run.pack2 = rate);
    ceiling(step, second, rate);
  }

  private Outcome<RunRecord.Inline> inline() {
    GateResult gate = gateBriefly("inline", pack, Role.INLINE);
    steps.update(run -> run.inlineGate = new Outcome.Measured<>(gate));
    if (!gate.cacheIntact()) {
      gate.requirePassed(pack);
    }
    if (!gate.ok()) {
      return wrongInline("the inline kernel fails the gate: " + gate.firstFailure().orElseThrow());
    }
    try {
      kernels.tune(pack, Role.INLINE, plan.datasetMib());
    } catch (BenchException e) {
      if (e.failure() != Failure.WRONG_RESULTS) {
        throw e;
      }
      // The timing below tells a wrong inline kernel from bad memory.
      steps.update(run -> run.tuning.put(Role.INLINE, new Outcome.Wrong<>(e.getMessage())));
    }
    InlineResult result =
        steps.timed(
            "inline", () -> bench.call(new TimeInline(pack, plan.datasetMib(), plan.batches())));
    if (result.inline() == null) {
      return wrongInline(requireNonNull(result.wrong()));
    }
    RunRecord.Inline inline = RunRecord.Inline.of(result.inline(), result.honest());
    log.note(
        "inline: "
            + Text.rate(inline.mhashPerS())
            + " Mhash/s, "
            + Text.fixed(inline.ratio(), 3)
            + " of the honest "
            + Text.rate(inline.honestMhashPerS())
            + "; "
            + (result.inline().unverified() != null
                ? "unverified"
                : inline.checkedHashes() + " hashes checked"));
    return new Outcome.Measured<>(inline);
  }

  /** The probe is gpubench's own kernel, so a failure of it costs only the fraction. */
  private void ceiling(String step, Pack of, Outcome<Rate> outcome) {
    if (!plan.ceiling() || !(outcome instanceof Outcome.Measured<Rate>(Rate rate))) {
      return;
    }
    try {
      Ceiling ceiling =
          steps.timed(
              "ceiling",
              () ->
                  bench.call(
                      new MeasureCeiling(of, rate, plan.batches(), step.equals(RunRecord.RAW))));
      steps.update(run -> run.ceilingByStep.put(step, new Outcome.Measured<>(ceiling)));
      log.note(step + ": " + Findings.about(ceiling, rate));
    } catch (BenchException e) {
      if (e.failure() == Failure.STOPPED) {
        throw e;
      }
      Outcome<Ceiling> none = steps.skip(step + ": ceiling", e.getMessage());
      steps.update(run -> run.ceilingByStep.put(step, none));
    }
  }

  private Outcome<RunRecord.Inline> wrongInline(String reason) {
    log.note("warning: no inline ratio: " + reason);
    return new Outcome.Wrong<>(reason);
  }

  private GateResult gateBriefly(String step, Pack of, Role role) {
    GateResult gate = steps.timed(step, () -> bench.call(new GateKernel(of, role)));
    gate.lines().forEach(line -> log.detail(step + ": " + line));
    log.note(
        step
            + ": vectors "
            + gate.passed()
            + "/"
            + gate.total()
            + (gate.ok() ? " PASS" : ", gate FAIL"));
    return gate;
  }

  private Outcome<Rate> timeBatches(String step, Pack of, int mib) {
    return announce(
        step, steps.timed(step, () -> bench.call(new TimeBatches(step, of, mib, plan.batches()))));
  }

  private Outcome<Rate> announce(String step, Rate rate) {
    log.note(
        step
            + ": "
            + Text.rate(rate.mhashPerS())
            + " Mhash/s (wall clock "
            + Text.rate(rate.wallMhashPerS())
            + ") over "
            + Text.fixed(rate.seconds(), 1)
            + " s; "
            + Findings.checks(rate));
    return new Outcome.Measured<>(rate);
  }

  /** Gives about the largest dataset that would fit beside the pack's cache. */
  private record FindRoom(Pack pack) implements Task<Integer> {
    // The largest batch's hashes, and as much again for the driver.
    private static final long ROOM_FOR_OUTPUT_BYTES = 256 << 20;

    @Override
    public Integer run(DeviceContext context) {
      SetupRunner setup = context.loaded(pack).setup();
      setup.prepareCache();
      return (int)
          (Math.max(
                  0,
                  Math.min(context.device().device().roomBytes(), setup.capacityBytes())
                      - ROOM_FOR_OUTPUT_BYTES)
              >> 20);
    }
  }

  /** Starts on the CPU reference, which the gate will need, and returns at once. */
  private record StartReference(Pack pack) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).startReference();
    }
  }

  /** Builds a dataset of at least this size now, so that a lack of memory shows early. */
  private record Reserve(Pack pack, int datasetMib) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).reserve(datasetMib);
    }
  }
}
