package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Version;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.recipe.Role;
import gpubench.result.Ceiling;
import gpubench.result.CompileTiming;
import gpubench.result.Compiler;
import gpubench.result.GateResult;
import gpubench.result.Rate;
import gpubench.result.Tuning;
import gpubench.result.Usage;
import gpubench.system.Host;
import gpubench.telemetry.Telemetry;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything known about a run so far. Every file of the run folder is written from it. */
final class RunRecord {
  static final String RAW = "raw";
  static final String IN_CACHE = "in cache";

  enum Status {
    RUNNING,
    COMPLETE,
    GATE_FAILED,
    WRONG_RESULTS,
    FAILED,
    INTERRUPTED
  }

  /** Compiling and loading, by kernel and in all. */
  record Build(double totalMs, String shape, Map<String, Double> kernelsMs) {}

  /** The ratio's honest rate is that of the batches in between, not the raw run's. */
  record Inline(
      double mhashPerS,
      double honestMhashPerS,
      double ratio,
      int checkedHashes,
      Rate inlineBatches,
      Rate honestBatches) {
    static Inline of(Rate inline, Rate honest) {
      return new Inline(
          inline.mhashPerS(),
          honest.mhashPerS(),
          inline.mhashPerS() / honest.mhashPerS(),
          inline.checkedHashes() + honest.checkedHashes(),
          inline,
          honest);
    }
  }

  final RunPlan plan;
  final DeviceInfo device;
  final Instant started;
  final SortedMap<Integer, Outcome<Rate>> sweep = new TreeMap<>();
  final Map<Compiler, Outcome<CompileTiming>> recompile = new EnumMap<>(Compiler.class);
  final Map<Role, Outcome<Tuning>> tuning =
      new TreeMap<>(
          Map.of(
              Role.HONEST,
              Outcome.<Tuning>notReached(),
              Role.INLINE,
              Outcome.<Tuning>notReached()));
  final Map<String, Outcome<Ceiling>> ceilingByStep = new LinkedHashMap<>();
  final Map<String, Double> secondsByStep = new LinkedHashMap<>();
  final Host host = Host.here();
  final Version version = Version.current();
  @Nullable Usage usage;
  @Nullable Long parentPeakMib;
  Status status = Status.RUNNING;
  Stage stage = Stage.GATE;
  @Nullable String error;
  List<String> workerReplies = List.of();
  Outcome<Build> build = Outcome.notReached();
  Outcome<GateResult> gate = Outcome.notReached();
  Outcome<Rate> raw = Outcome.notReached();
  Outcome<Rate> inCache = Outcome.notReached();
  Outcome<GateResult> pack2Gate = Outcome.notReached();
  Outcome<Rate> pack2 = Outcome.notReached();
  Outcome<GateResult> inlineGate = Outcome.notReached();
  Outcome<Inline> inline = Outcome.notReached();

  RunRecord(RunPlan plan, DeviceInfo device, Instant started) {
    this.plan = plan;
    this.device = device;
    this.started = started;
    Stream.ofNullable(plan.sweepMib())
        .flatMap(List::stream)
        .forEach(mib -> sweep.put(mib, Outcome.notReached()));
    Stream.of(Compiler.values()).forEach(compiler -> recompile.put(compiler, Outcome.notReached()));
    if (plan.pack2() == null) {
      pack2 = new Outcome.Skipped<>("no second pack was asked for");
    }
  }

  static String sweepStep(int mib) {
    return "sweep " + mib + " MiB";
  }

  static String packStep(Pack second) {
    return "pack " + second.name();
  }

  Outcome<Ceiling> ceiling(String step) {
    return ceilingByStep.getOrDefault(
        step, plan.ceiling() ? Outcome.notReached() : new Outcome.Skipped<>("it was turned off"));
  }

  Map<String, Rate> ratesByStep() {
    Map<String, Rate> rates = new LinkedHashMap<>();
    raw.soFar().ifPresent(rate -> rates.put(RAW, rate));
    sweep.forEach(
        (mib, point) -> point.measured().ifPresent(rate -> rates.put(sweepStep(mib), rate)));
    inCache.measured().ifPresent(rate -> rates.put(IN_CACHE, rate));
    pack2.measured().ifPresent(rate -> rates.put(packStep(requireNonNull(plan.pack2())), rate));
    inline.measured().ifPresent(both -> rates.put("inline", both.inlineBatches()));
    return rates;
  }

  Map<String, Telemetry> telemetryByStep() {
    Map<String, Telemetry> telemetry = new LinkedHashMap<>();
    ratesByStep()
        .forEach(
            (step, rate) ->
                Optional.ofNullable(rate.telemetry())
                    .ifPresent(readings -> telemetry.put(step, readings)));
    return telemetry;
  }

  String label() {
    String label = plan.label() != null ? plan.label() : device.defaultLabel();
    return plan.devices().all() ? label + "-" + device.index() : label;
  }

  /** As the row's first cell. Cards of one model need their numbers to be told apart. */
  String card() {
    return (plan.label() == null ? "" : label() + ": ")
        + device.title()
        + (plan.devices().all() ? " #" + device.index() : "");
  }

  /** The status of a run that this error stopped. */
  Status statusAfter(BenchException stopped) {
    if (stopped.failure() != Failure.WRONG_RESULTS) {
      return Status.FAILED;
    }
    boolean gateFailed =
        Stream.of(gate, pack2Gate)
            .flatMap(outcome -> outcome.measured().stream())
            .anyMatch(result -> !result.ok());
    return gateFailed ? Status.GATE_FAILED : Status.WRONG_RESULTS;
  }
}
