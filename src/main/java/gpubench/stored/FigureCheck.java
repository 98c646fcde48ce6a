package gpubench.stored;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.stats.Quantiles;
import gpubench.stats.TimeSeries;
import gpubench.text.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Works a result's summary figures out again from its samples. */
final class FigureCheck {
  // Sums in another order differ in their last digits.
  private static final double TOLERANCE = 1e-6;

  private final List<String> faults = new ArrayList<>();

  private FigureCheck() {}

  static List<String> faults(RunResult run) {
    FigureCheck check = new FigureCheck();
    check.rate("raw", run.raw(), run.ceiling());
    run.sweep()
        .forEach(
            point -> check.rate("sweep " + point.datasetMib() + " MiB", point, point.ceiling()));
    check.rate("in_cache", run.inCache(), run.inCache().ceiling());
    check.rate("pack2", run.pack2(), run.pack2().ceiling());
    check.inline(run.inline());
    run.recompile()
        .forEach(
            (compiler, timing) ->
                check.same(
                    "recompile." + compiler + ".median_ms",
                    timing.medianMs(),
                    timing.samplesMs().isEmpty() ? 0 : Quantiles.median(timing.samplesMs())));
    check.same("build.total_ms", run.build().totalMs(), sum(run.build().kernelsMs().values()));
    if (run.cost().perTerahash() != 0) {
      check.same(
          "cost.per_terahash",
          run.cost().perTerahash(),
          RunResult.Cost.of(run.cost().pricePerHour(), run.raw().mhashPerS()).perTerahash());
    }
    check.knee(run);
    check.energy(run);
    if (run.isComplete()
        && (!run.gate().ok()
            || run.gate().total() == 0
            || !run.raw().isMeasured()
            || run.raw().partial())) {
      check.faults.add(
          "the status is complete, but the gate has not passed or the raw run has not ended");
    }
    return check.faults;
  }

  private void rate(String step, RunResult.Rate rate, RunResult.Ceiling ceiling) {
    if (rate.mhashPerS() == 0 && rate.batches() == 0) {
      return;
    }
    double hashes = (double) rate.batches() * rate.batchNonces();
    double seconds = sum(rate.series().seconds());
    same(step + ".hashes", (double) rate.hashes(), hashes);
    same(step + ".seconds", rate.seconds(), seconds);
    same(step + ".mhash_per_s", rate.mhashPerS(), hashes / 1e6 / seconds);
    TimeSeries.restored(rate.series(), rate.batches(), rate.batchNonces())
        .filter(series -> series.points().mhashPerS().size() == rate.series().mhashPerS().size())
        .ifPresentOrElse(
            series -> samples(step, rate, series),
            () -> faults.add(step + ".series does not hold its " + rate.batches() + " batches"));
    if (ceiling.fraction() != 0) {
      // The reads of one hash are not stored, but they are a whole number.
      double share = hashes / seconds / ceiling.readsPerS();
      double readsPerHash = Math.max(1, Math.rint(ceiling.fraction() / share));
      same(step + "'s ceiling.fraction", ceiling.fraction(), readsPerHash * share);
      if (ceiling.streamingFraction() != 0) {
        same(
            step + "'s ceiling.streaming_fraction",
            ceiling.streamingFraction(),
            hashes
                / seconds
                * readsPerHash
                * ceiling.readBytes()
                / 1e9
                / ceiling.streamingGbPerS());
      }
    }
  }

  private void samples(String step, RunResult.Rate rate, TimeSeries series) {
    List<Double> rates = series.points().mhashPerS();
    IntStream.range(0, rates.size())
        .filter(i -> differ(rate.series().mhashPerS().get(i), rates.get(i)))
        .limit(1)
        .forEach(
            i ->
                same(
                    step + ".series.mhash_per_s." + i,
                    rate.series().mhashPerS().get(i),
                    rates.get(i)));
    JsonNode stored = Json.tree(rate.statistics());
    series
        .statistics()
        .map(Json::tree)
        .ifPresent(
            derived ->
                derived
                    .propertyStream()
                    .forEach(
                        figure ->
                            same(
                                step + ".statistics." + figure.getKey(),
                                stored.path(figure.getKey()).asDouble(),
                                figure.getValue().asDouble())));
  }

  private void inline(RunResult.Inline inline) {
    rate("inline.inline_batches", inline.inlineBatches(), inline.inlineBatches().ceiling());
    rate("inline.honest_batches", inline.honestBatches(), inline.honestBatches().ceiling());
    same("inline.mhash_per_s", inline.mhashPerS(), inline.inlineBatches().mhashPerS());
    same("inline.honest_mhash_per_s", inline.honestMhashPerS(), inline.honestBatches().mhashPerS());
    same(
        "inline.ratio",
        inline.ratio(),
        inline.honestBatches().isMeasured()
            ? inline.inlineBatches().mhashPerS() / inline.honestBatches().mhashPerS()
            : 0);
  }

  // The sensors' own stretch of time is not stored, and is only about that of the wall rate.
  private void energy(RunResult run) {
    double joules = run.telemetry().joulesPerMhash();
    double derived =
        run.telemetry().meanWatts()
            / run.raw().wallMhashPerS()
            / (1 + run.raw().messageSeconds() / run.raw().seconds());
    if (joules != 0 && !(joules > derived / 2 && joules < derived * 2)) {
      same("telemetry.joules_per_mhash", joules, derived);
    }
  }

  private void knee(RunResult run) {
    List<Double> rates =
        run.sweep().stream()
            .filter(RunResult.Rate::isMeasured)
            .map(RunResult.Rate::mhashPerS)
            .toList();
    if (run.knee().fall() != 0 && !rates.isEmpty()) {
      double top = Collections.max(rates);
      same(
          "knee.fall",
          run.knee().fall(),
          top / Collections.min(rates.subList(rates.indexOf(top), rates.size())));
    }
  }

  private void same(String figure, double stored, double derived) {
    if (differ(stored, derived)) {
      faults.add(figure + " is " + shown(stored) + ", but the samples give " + shown(derived));
    }
  }

  private static boolean differ(double stored, double derived) {
    return !Double.isFinite(derived)
        || Math.abs(stored - derived) > TOLERANCE * Math.abs(derived) + 1e-12;
  }

  private static String shown(double value) {
    return Double.isFinite(value)
        ? new BigDecimal(value, new MathContext(9)).stripTrailingZeros().toPlainString()
        : "nothing";
  }

  private static double sum(Collection<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).sum();
  }
}
