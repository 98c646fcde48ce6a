package gpubench.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.result.Figure;
import gpubench.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One figure in both runs. {@code change}, {@code low} and {@code high} are shares of the base, and
 * the last two, its 95% interval, are null where the noise is unknown. A figure that {@code guards}
 * makes a regression of being slower.
 */
public record Change(
    String figure,
    String unit,
    double base,
    @JsonProperty("new") double later,
    double change,
    @Nullable Double low,
    @Nullable Double high,
    String verdict,
    boolean guards) {
  private static final double MOST_NOISE = 10;

  /** A value, and the half-width of its interval on a logarithmic scale. */
  record Reading(double value, @Nullable Double noise) {}

  /** {@code threshold} is a share. */
  static Change of(Figure of, Reading base, Reading later, double threshold, boolean guards) {
    String figure = of.name();
    String unit = of.unit();
    double ratio = later.value() / base.value();
    if (base.noise() == null || later.noise() == null) {
      return new Change(
          figure, unit, base.value(), later.value(), ratio - 1, null, null, "unclear", guards);
    }
    double spread = Math.exp(Math.min(MOST_NOISE, Math.hypot(base.noise(), later.noise())));
    double low = ratio / spread - 1;
    double high = ratio * spread - 1;
    String verdict;
    if (Math.abs(ratio - 1) > threshold && (low > 0 || high < 0)) {
      verdict = (ratio < 1) == of.isTime() ? "faster" : "slower";
    } else {
      verdict = ratio == 1 || (low >= -threshold && high <= threshold) ? "same" : "unclear";
    }
    return new Change(
        figure, unit, base.value(), later.value(), ratio - 1, low, high, verdict, guards);
  }

  boolean regresses() {
    return guards && verdict.equals("slower");
  }

  List<String> cells() {
    return List.of(
        figure + (unit.isEmpty() ? "" : ", " + unit),
        Text.rate(base),
        Text.rate(later),
        percent(change),
        low == null || high == null ? "unknown" : percent(low) + " to " + percent(high),
        verdict + (guards || !verdict.equals("slower") ? "" : " (not guarded)"));
  }

  static String percent(double share) {
    return (share > 0 ? "+" : "") + Text.fixed(100 * share, 1) + "%";
  }
}
