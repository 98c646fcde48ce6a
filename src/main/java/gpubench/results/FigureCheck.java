package gpubench.results;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.stats.Chance;
import gpubench.stats.TimeSeries;
import gpubench.text.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Works a result's summary figures out again from its samples. */
public final class FigureCheck {
  // Sums in another order differ in their last digits.
  private static final double TOLERANCE = 1e-6;
  // Every read that is wider than this, and every block of a hash, is a multiple of it.
  private static final int CHUNK_BYTES = 128;

  private final List<String> faults = new ArrayList<>();

  private FigureCheck() {}

  public static List<String> faults(Run run) {
    FigureCheck check = new FigureCheck();
    run.results().forEach(result -> result.check(run, check));
    return check.faults;
  }

  public void fault(String line) {
    faults.add(line);
  }

  public void rate(String step, Outcome<Rate> outcome) {
    Rate rate = outcome.value();
    if (rate == null) {
      return;
    }
    double hashes = (double) rate.launches().batches() * rate.launches().batchNonces();
    double seconds = sum(rate.series().seconds());
    same(step + ".hashes", (double) rate.timing().hashes(), hashes);
    same(step + ".seconds", rate.timing().seconds(), seconds);
    same(step + ".mhash_per_s", rate.mhashPerS(), hashes / 1e6 / seconds);
    if (rate.checks().errorBound() != null) {
      same(
          step + ".error_bound",
          rate.checks().errorBound(),
          Chance.errorBound(rate.checks().checkedHashes()));
    }
    TimeSeries.restored(rate.series(), rate.launches().batches(), rate.launches().batchNonces())
        .filter(series -> series.points().mhashPerS().size() == rate.series().mhashPerS().size())
        .ifPresentOrElse(
            series -> samples(step, rate, series),
            () ->
                faults.add(
                    step + ".series does not hold its " + rate.launches().batches() + " batches"));
    Ceiling ceiling = rate.probed().orElse(null);
    if (ceiling != null && ceiling.fraction() != 0) {
      // The traffic of one hash is not stored here, but it is a whole number of reads or chunks.
      int unit = Math.min(ceiling.readBytes(), CHUNK_BYTES);
      double bytes = ceiling.fraction() * bytesPerSecond(ceiling) / (hashes / seconds);
      shares(step, ceiling, hashes / seconds * unit * Math.max(1, Math.rint(bytes / unit)));
    }
  }

  /** Checks that the rate's share of its ceiling was worked out from that traffic. */
  public void bytesPerHash(String figure, long bytes, Rate rate) {
    Ceiling ceiling = rate.probed().orElse(null);
    if (ceiling != null && ceiling.fraction() != 0) {
      same(
          figure,
          (double) bytes,
          ceiling.fraction() * bytesPerSecond(ceiling) / (rate.mhashPerS() * 1e6));
    }
  }

  private void shares(String step, Ceiling ceiling, double hashBytesPerSecond) {
    same(
        step + "'s ceiling.fraction",
        ceiling.fraction(),
        hashBytesPerSecond / bytesPerSecond(ceiling));
    if (ceiling.streamingFraction() != null) {
      same(
          step + "'s ceiling.streaming_fraction",
          ceiling.streamingFraction(),
          hashBytesPerSecond / 1e9 / Objects.requireNonNullElse(ceiling.streamingGbPerS(), 0.0));
    }
  }

  private static double bytesPerSecond(Ceiling ceiling) {
    return ceiling.readsPerS() * ceiling.readBytes();
  }

  private void samples(String step, Rate rate, TimeSeries series) {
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

  public void same(String figure, double stored, double derived) {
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

  static double sum(Collection<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).sum();
  }
}
