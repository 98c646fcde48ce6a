package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.Text;
import gpubench.bench.Bench;
import gpubench.bench.GateResult;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.warpmix.Parameters;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The steps that run on the device, from the build to the inline shortcut. */
final class Measurements {
  private final Bench bench;
  private final RunPlan plan;
  private final Pack pack;
  private final RunFolder folder;
  private final Progress log;
  private final Map<String, Double> buildMs = new LinkedHashMap<>();
  private Optional<String> inlineProblem = Optional.empty();

  Measurements(Bench bench, RunPlan plan, RunFolder folder, Progress log) {
    this.bench = bench;
    this.plan = plan;
    this.pack = plan.pack();
    this.folder = folder;
    this.log = log;
  }

  /** Follows {@link #build}. */
  void takeAll() {
    gate();
    raw();
    plan.sweepMib().forEach(this::sweepPoint);
    if (plan.pack2() != null) {
      secondPack(plan.pack2());
    }
    Outcome<RunRecord.Inline> inline =
        inlineProblem.isPresent()
            ? skip("inline", inlineProblem.get())
            : ifItFits("inline", this::inline);
    folder.update(run -> run.inline = inline);
  }

  /** Builds every kernel before anything is timed. */
  void build(DeviceInfo device) {
    bench.open(device);
    for (Pack each : Stream.concat(Stream.of(pack), Stream.ofNullable(plan.pack2())).toList()) {
      buildKernel(each, Pack.Unit.FILL);
      buildKernel(each, Pack.Unit.HONEST);
    }
    inlineProblem = buildInline();
    String shape = pack.shapeFor(device.features(), plan.target().shape()).name();
    double totalMs = buildMs.values().stream().mapToDouble(Double::doubleValue).sum();
    folder.update(
        run -> run.build = new Outcome.Measured<>(new RunRecord.Build(totalMs, shape, buildMs)));
    log.note(
        "build: "
            + Text.fixed(totalMs, 0)
            + " ms for "
            + buildMs.size()
            + " kernels in the shape "
            + shape);
  }

  private Optional<String> buildInline() {
    try {
      buildKernel(pack, Pack.Unit.INLINE);
      return Optional.empty();
    } catch (BenchException e) {
      if (e.failure() != Failure.COMPILE_ERROR) {
        throw e;
      }
      log.note("warning: " + e.getMessage());
      return Optional.of("the inline kernel does not compile; run.log has the compiler's log");
    }
  }

  private void buildKernel(Pack of, Pack.Unit unit) {
    buildMs.merge(of.name() + " " + Text.word(unit), bench.build(of, unit), Double::sum);
  }

  private void gate() {
    bench.reserve(pack, Math.max(plan.datasetMib(), pack.parameters().datasetMib()));
    GateResult gate = bench.gate(pack, Pack.Unit.HONEST);
    folder.update(run -> run.gate = new Outcome.Measured<>(gate));
    gate.lines().forEach(log::note);
    gate.requirePassed(pack);
  }

  private void raw() {
    try {
      Outcome<Bench.Rate> raw =
          announce(
              "raw",
              bench.timeSeconds(
                  "raw",
                  pack,
                  plan.datasetMib(),
                  plan.minutes() * 60,
                  soFar -> folder.update(run -> run.raw = new Outcome.Partial<>(soFar))));
      folder.update(run -> run.raw = raw);
    } catch (BenchException e) {
      // Nobody knows when the fault set in, so the figures so far go too.
      if (e.failure() == Failure.WRONG_RESULTS) {
        folder.update(run -> run.raw = new Outcome.Wrong<>(e.getMessage()));
      }
      throw e;
    }
  }

  private void sweepPoint(int mib) {
    String step = "sweep " + mib + " MiB";
    Outcome<Bench.Rate> point =
        mib > Parameters.MAX_DATASET_MIB
            ? skip(step, "a warpmix dataset has at most " + Parameters.MAX_DATASET_MIB + " MiB")
            : ifItFits(
                step, () -> announce(step, bench.timeBatches(step, pack, mib, plan.batches())));
    folder.update(run -> run.sweep.put(mib, point));
  }

  private void secondPack(Pack second) {
    String step = "pack " + second.name();
    Outcome<Bench.Rate> rate =
        ifItFits(
            step,
            () -> {
              GateResult gate = bench.gate(second, Pack.Unit.HONEST);
              folder.update(run -> run.pack2Gate = new Outcome.Measured<>(gate));
              logBriefly(step, gate);
              gate.requirePassed(second);
              return announce(
                  step,
                  bench.timeBatches(
                      step, second, second.parameters().datasetMib(), plan.batches()));
            });
    folder.update(run -> run.pack2 = rate);
  }

  private Outcome<RunRecord.Inline> inline() {
    GateResult gate = bench.gate(pack, Pack.Unit.INLINE);
    folder.update(run -> run.inlineGate = new Outcome.Measured<>(gate));
    logBriefly("inline", gate);
    if (!gate.ok()) {
      return wrongInline("the inline kernel fails the gate: " + gate.firstFailure().orElseThrow());
    }
    Bench.InlineResult result = bench.timeInline(pack, plan.datasetMib(), plan.batches());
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
            + inline.checkedHashes()
            + " hashes checked");
    return new Outcome.Measured<>(inline);
  }

  private Outcome<RunRecord.Inline> wrongInline(String reason) {
    log.note("warning: no inline ratio: " + reason);
    return new Outcome.Wrong<>(reason);
  }

  private void logBriefly(String step, GateResult gate) {
    gate.lines().forEach(line -> log.detail(step + ": " + line));
    log.note(
        step + ": vectors " + gate.passed() + "/" + gate.total() + (gate.ok() ? " PASS" : " FAIL"));
  }

  private Outcome<Bench.Rate> announce(String step, Bench.Rate rate) {
    log.note(
        step
            + ": "
            + Text.rate(rate.mhashPerS())
            + " Mhash/s (wall clock "
            + Text.rate(rate.wallMhashPerS())
            + ") over "
            + Text.fixed(rate.seconds(), 1)
            + " s; "
            + rate.checkedHashes()
            + " hashes and all "
            + rate.checkedWords()
            + " stored words checked");
    return new Outcome.Measured<>(rate);
  }

  private <T> Outcome<T> ifItFits(String step, Supplier<Outcome<T>> measure) {
    try {
      return measure.get();
    } catch (BenchException e) {
      if (e.failure() != Failure.OUT_OF_MEMORY) {
        throw e;
      }
      return skip(step, e.getMessage());
    }
  }

  private <T> Outcome<T> skip(String step, String reason) {
    log.note(step + ": n/a: " + reason);
    return new Outcome.Skipped<>(reason);
  }
}
