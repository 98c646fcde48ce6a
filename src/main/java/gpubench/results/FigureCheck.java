package gpubench.results;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.stats.Chance;
import gpubench.stats.Quantiles;
import gpubench.stats.TimeSeries;
import gpubench.text.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Recomputes a run's figures from its stored samples, and lists those that do not agree. */
public final class FigureCheck {
  // Sums that are added in another order differ in their last digits.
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

  /** Checks a rate's totals, statistics and ceiling. A step that has no rate passes. */
  public void rate(String step, @Nullable Rate rate) {
    if (rate == null) {
      return;
    }
    Rate.Launches launches = rate.launches();
    double hashes = (double) launches.batches() * launches.batchNonces();
    double seconds = sum(rate.series().seconds());
    same(step + ".hashes", (double) rate.timing().hashes(), hashes);
    same(step + ".seconds", rate.timing().seconds(), seconds);
    same(step + ".mhash_per_s", rate.mhashPerS(), hashes / 1e6 / seconds);
    Double errorBound = rate.checks().errorBound();
    if (errorBound != null) {
      same(step + ".error_bound", errorBound, Chance.errorBound(rate.checks().checkedHashes()));
    }
    TimeSeries series =
        TimeSeries.restored(rate.series(), launches.batches(), launches.batchNonces()).orElse(null);
    if (series == null || series.points().mhashPerS().size() != rate.series().mhashPerS().size()) {
      fault(step + ".series does not hold its " + launches.batches() + " batches");
    } else {
      samples(step, rate, series);
    }
    rate.probed().ifPresent(ceiling -> fractions(step + "'s ceiling.", ceiling, hashes / seconds));
  }

  private void fractions(String prefix, Ceiling ceiling, double hashesPerSecond) {
    if (ceiling.fraction() == 0) {
      return;
    }
    // A rate does not store the traffic of one hash, but that is a whole number of reads or chunks.
    int unit = Math.min(ceiling.readBytes(), CHUNK_BYTES);
    double units = Math.max(1, Math.rint(ceiling.bytesPerHash(hashesPerSecond) / unit));
    double bytesPerSecond = hashesPerSecond * unit * units;
    same(prefix + "fraction", ceiling.fraction(), bytesPerSecond / ceiling.bytesPerSecond());
    if (ceiling.streamingFraction() != null) {
      double streaming = 1e9 * Objects.requireNonNullElse(ceiling.streamingGbPerS(), Double.NaN);
      same(prefix + "streaming_fraction", ceiling.streamingFraction(), bytesPerSecond / streaming);
    }
  }

  private void samples(String step, Rate rate, TimeSeries series) {
    List<Double> stored = rate.series().mhashPerS();
    List<Double> derived = series.points().mhashPerS();
    for (int i = 0; i < derived.size(); i++) {
      if (differ(stored.get(i), derived.get(i))) {
        same(step + ".series.mhash_per_s." + i, stored.get(i), derived.get(i));
        break;
      }
    }
    JsonNode statistics = Json.tree(rate.statistics());
    for (var field : Json.tree(series.statistics().orElse(null)).properties()) {
      double value = statistics.path(field.getKey()).asDouble();
      same(step + ".statistics." + field.getKey(), value, field.getValue().asDouble());
    }
  }

  public void median(String figure, double stored, List<Double> samples) {
    same(figure, stored, samples.isEmpty() ? Double.NaN : Quantiles.median(samples));
  }

  /** Adds a fault unless the two agree. {@code derived} is NaN if there are no samples. */
  public void same(String figure, double stored, double derived) {
    if (differ(stored, derived)) {
      fault(figure + " is " + shown(stored) + ", but the samples give " + shown(derived));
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
