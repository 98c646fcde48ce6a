package gpubench.results.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.results.Figure;
import gpubench.text.Text;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One figure in both runs. {@code change}, {@code low} and {@code high} are shares of the base, and
 * the last two, its 95% interval, are null where the noise is unknown. A figure that {@code guards}
 * makes a regression of being slower. A side has a mark where it is unverified or doubtful.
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
    boolean guards,
    @Nullable String baseMark,
    @Nullable String newMark) {
  private static final double MOST_NOISE = 10;

  /**
   * The interval is that of the two figures' own noise, or the {@code least} one where that is
   * wider. {@code threshold} is a share. A marked figure has no interval, and so gives no verdict.
   */
  static Change of(Figure base, Figure later, Swing least, double threshold, boolean guards) {
    double ratio = later.value() / base.value();
    Double low = null;
    Double high = null;
    String verdict = "unclear";
    if (base.noise() != null && later.noise() != null && (base.mark() + later.mark()).isEmpty()) {
      double noise = Math.min(MOST_NOISE, Math.hypot(base.noise(), later.noise()));
      // A cost rises when the machine's speed falls.
      double below = base.isBetterLow() ? least.above() : least.below();
      double above = base.isBetterLow() ? least.below() : least.above();
      low = ratio / Math.exp(Math.max(noise, below)) - 1;
      high = ratio * Math.exp(Math.max(noise, above)) - 1;
      if (Math.abs(ratio - 1) > threshold && (low > 0 || high < 0)) {
        verdict = (ratio < 1) == base.isBetterLow() ? "faster" : "slower";
      } else if (ratio == 1 || (low >= -threshold && high <= threshold)) {
        verdict = "same";
      }
    }
    return new Change(
        base.name(),
        base.unit(),
        base.value(),
        later.value(),
        ratio - 1,
        low,
        high,
        verdict,
        guards,
        base.mark().isEmpty() ? null : base.mark(),
        later.mark().isEmpty() ? null : later.mark());
  }

  /** Returns how far the interval reaches above the change, on a logarithmic scale. */
  double noiseAbove() {
    return high == null ? MOST_NOISE : Math.log1p(high) - Math.log1p(change);
  }

  boolean isUnclear() {
    return verdict.equals("unclear");
  }

  boolean regresses() {
    return guards && verdict.equals("slower");
  }

  List<String> cells() {
    return List.of(
        figure + (unit.isEmpty() ? "" : ", " + unit),
        Text.rate(base) + Objects.toString(baseMark, ""),
        Text.rate(later) + Objects.toString(newMark, ""),
        percent(change),
        low == null || high == null ? "unknown" : percent(low) + " to " + percent(high),
        verdict + (guards || !verdict.equals("slower") ? "" : " (not guarded)"));
  }

  static String percent(double share) {
    return (share > 0 ? "+" : "") + Text.fixed(100 * share, 1) + "%";
  }
}
