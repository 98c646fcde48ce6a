package gpubench.results.compare;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.results.Metric;
import gpubench.results.Tag;
import gpubench.results.compare.MachineNoise.Margin;
import gpubench.text.Text;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The change of one metric between two runs, as {@code compare --json} prints it.
 *
 * @param change the change as a share of the base. {@code low} and {@code high} are the ends of its
 *     95% confidence interval, or null if the noise is unknown.
 * @param guards whether the verdict "slower" counts as a regression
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
   * The interval comes from the two metrics' own intervals, but is at least as wide as {@code
   * least}. A marked metric gets no interval, and so no verdict.
   */
  static Change of(Metric base, Metric later, Margin least, double threshold, boolean guards) {
    double before = requireNonNull(base.value());
    double after = requireNonNull(later.value());
    double ratio = after / before;
    boolean lowerIsBetter = base.tag().is(Tag.Use.LOWER_IS_BETTER);
    Double low = null;
    Double high = null;
    String verdict = "unclear";
    boolean unmarked = base.mark().isEmpty() && later.mark().isEmpty();
    if (base.interval() != null && later.interval() != null && unmarked) {
      double noise = Math.min(MOST_NOISE, Math.hypot(base.interval(), later.interval()));
      // A cost rises when the machine's speed falls.
      double below = lowerIsBetter ? least.above() : least.below();
      double above = lowerIsBetter ? least.below() : least.above();
      low = ratio / Math.exp(Math.max(noise, below)) - 1;
      high = ratio * Math.exp(Math.max(noise, above)) - 1;
      if (Math.abs(ratio - 1) > threshold && (low > 0 || high < 0)) {
        verdict = (ratio < 1) == lowerIsBetter ? "faster" : "slower";
      } else if (ratio == 1 || (low >= -threshold && high <= threshold)) {
        verdict = "same";
      }
    }
    String figure = base.label();
    String unit = base.unit();
    String baseMark = base.mark().isEmpty() ? null : base.mark();
    String newMark = later.mark().isEmpty() ? null : later.mark();
    return new Change(
        figure, unit, before, after, ratio - 1, low, high, verdict, guards, baseMark, newMark);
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
