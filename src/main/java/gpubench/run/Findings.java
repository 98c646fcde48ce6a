package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.result.Ceiling;
import gpubench.result.Rate;
import gpubench.stats.Statistics;
import gpubench.stored.RunResult;
import gpubench.telemetry.Telemetry;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What a run's figures mean, in plain words. */
final class Findings {

  private Findings() {}

  /** Every reason to doubt a figure of the run so far. */
  static List<String> warnings(RunRecord run) {
    List<String> warnings = new ArrayList<>();
    run.tuning.forEach(
        (role, tuning) ->
            tuning.measured().stream()
                .flatMap(done -> done.candidates().stream())
                .filter(candidate -> candidate.dropped() != null)
                .forEach(
                    candidate ->
                        warnings.add(
                            "the "
                                + role.name()
                                + " kernel's candidate "
                                + candidate.variant()
                                + " was dropped: "
                                + requireNonNull(candidate.dropped())
                                    .lines()
                                    .findFirst()
                                    .orElse(""))));
    run.raw
        .soFar()
        .ifPresent(
            raw -> {
              Statistics statistics = raw.statistics();
              if (statistics != null && statistics.drifted()) {
                warnings.add(
                    "the rate drifted: it was "
                        + percent(Math.abs(statistics.drift()))
                        + (statistics.drift() < 0 ? " lower" : " higher")
                        + " in the raw run's last tenth than in its first.");
              }
              Double precision = run.plan.precision();
              if (precision != null
                  && run.raw.measured().isPresent()
                  && (statistics == null || !statistics.reaches(precision))) {
                warnings.add(
                    "the raw run reached its cap of minutes before the rate was steady and known to"
                        + " within "
                        + percent(precision)
                        + ".");
              }
            });
    List<String> unverified = stepsWhere(run.ratesByStep(), rate -> rate.unverified() != null);
    if (!unverified.isEmpty()) {
      warnings.add(
          "no hash could be checked in: "
              + String.join(", ", unverified)
              + ". Give the pack vectors at those sizes, or a reference.");
    }
    run.raw
        .soFar()
        .map(Rate::caveat)
        .ifPresent(caveat -> warnings.add("the raw run: " + caveat + "."));
    List<String> idle = stepsWhere(run.ratesByStep(), rate -> rate.partlyIdle() != null);
    if (!idle.isEmpty()) {
      warnings.add(
          "part of the device was idle in: "
              + String.join(", ", idle)
              + ". Those rates may be too low, since "
              + requireNonNull(run.ratesByStep().get(idle.getFirst())).partlyIdle()
              + ".");
    }
    Map<String, Telemetry> telemetry = run.telemetryByStep();
    List<String> throttled = stepsWhere(telemetry, step -> Objects.equals(step.throttled(), true));
    if (!throttled.isEmpty()) {
      warnings.add(
          "the card was throttled ("
              + telemetry.values().stream()
                  .flatMap(step -> step.throttleReasons().stream())
                  .distinct()
                  .collect(Collectors.joining(", "))
              + ") during: "
              + String.join(", ", throttled)
              + ". Those rates are its limits' as much as the card's.");
    }
    List<String> shared =
        stepsWhere(telemetry, step -> step.otherProcesses() != null && step.otherProcesses() > 0);
    if (!shared.isEmpty()) {
      warnings.add(
          "the card was shared with another process during: "
              + String.join(", ", shared)
              + ". Those rates may be too low, and the energy too high.");
    }
    List<String> beaten =
        stepsWhere(
            run.ceilingByStep, ceiling -> ceiling.measured().filter(Ceiling::beaten).isPresent());
    if (!beaten.isEmpty()) {
      warnings.add(
          "the pack beat the measured ceiling by more than noise in: "
              + String.join(", ", beaten)
              + ". Either its reads are not all random, or the device was slower while the probe"
              + " ran.");
    }
    return warnings;
  }

  static List<String> aboutTheRawRun(Rate raw, RunPlan plan) {
    List<String> lines = new ArrayList<>();
    Statistics spread = raw.statistics();
    if (spread != null) {
      lines.add(
          "95% interval "
              + Text.rate(spread.ci95LowMhashPerS())
              + " to "
              + Text.rate(spread.ci95HighMhashPerS())
              + " ("
              + percent(spread.ci95Relative())
              + " either way); median "
              + Text.rate(spread.medianMhashPerS())
              + ", 5th to 95th percentile "
              + Text.rate(spread.p5MhashPerS())
              + " to "
              + Text.rate(spread.p95MhashPerS())
              + "; drift "
              + percent(spread.drift()));
    }
    Telemetry telemetry = raw.telemetry();
    if (telemetry != null && telemetry.meanWatts() != null && telemetry.joulesPerMhash() != null) {
      lines.add(
          Text.fixed(telemetry.meanWatts(), 0)
              + " W and "
              + Text.figure(telemetry.joulesPerMhash(), 2)
              + " J per Mhash, by "
              + telemetry.energyFrom());
    }
    if (plan.pricePerHour() != null) {
      lines.add(
          "10^12 hashes cost "
              + Text.figure(costPerTerahash(plan.pricePerHour(), raw), 2)
              + " at "
              + Text.figure(plan.pricePerHour(), 2)
              + " an hour");
    }
    return lines;
  }

  /** What stands behind a rate. */
  static String checks(Rate rate) {
    return (rate.unverified() != null
            ? "unverified: " + rate.unverified()
            : rate.checkedHashes()
                + " hashes"
                + (rate.checkedWords() == 0 ? "" : " and " + rate.checkedWords() + " stored words")
                + " checked")
        + (rate.caveat() == null ? "" : "; " + rate.caveat());
  }

  static String about(Ceiling ceiling, Rate rate) {
    return Text.fixed(ceiling.fraction(), 2)
        + " of the ceiling of "
        + Text.figure(ceiling.readsPerS() / 1e6, 0)
        + " million random reads/s"
        + (ceiling.readBytes() == Integer.BYTES ? "" : " of " + ceiling.readBytes() + " bytes")
        + (ceiling.datasetMib() == rate.datasetMib()
            ? ""
            : ", probed at " + ceiling.datasetMib() + " MiB")
        + (ceiling.streamingGbPerS() == null
            ? ""
            : "; "
                + (ceiling.streamingFraction() == null
                    ? ""
                    : Text.fixed(ceiling.streamingFraction(), 2) + " of ")
                + "streaming "
                + Text.figure(ceiling.streamingGbPerS(), 0)
                + " GB/s");
  }

  static Optional<String> knee(RunRecord run) {
    return Sweep.knee(run.sweep)
        .measured()
        .map(
            knee ->
                "sweep: the knee is between "
                    + knee.fromMib()
                    + " and "
                    + knee.toMib()
                    + " MiB, and the rate falls "
                    + Text.fixed(knee.fall(), 1)
                    + " times in all"
                    + (run.device.cacheKib() == 0
                        ? ""
                        : "; the device reports a cache of "
                            + Text.figure(run.device.cacheKib() / 1024.0, 0)
                            + " MiB"));
  }

  static double costPerTerahash(double pricePerHour, Rate raw) {
    return RunResult.Cost.of(pricePerHour, raw.mhashPerS()).perTerahash();
  }

  private static <T> List<String> stepsWhere(Map<String, T> byStep, Predicate<T> test) {
    return byStep.entrySet().stream()
        .filter(step -> test.test(step.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String percent(double share) {
    return Text.fixed(100 * share, 2) + "%";
  }
}
