package gpubench.results.step;

import gpubench.results.Rate;
import gpubench.text.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rate with one share of the dataset stored and the rest recomputed. The partial kernel is
 * timed in turns with the honest and inline kernels, and {@code ratio} is its rate over the honest
 * one.
 *
 * @param modelRatio the ratio that the honest and inline rates predict, if there is an inline
 *     kernel
 */
public record TradeoffPoint(
    double heldMib,
    double honestHeldMib,
    double mhashPerS,
    double ratio,
    @Nullable Double modelRatio,
    int checkedHashes,
    @Nullable String checkedBy,
    @Nullable Double errorBound,
    @Nullable String doubtful,
    Rate partialBatches,
    Rate honestBatches,
    @Nullable Rate inlineBatches) {

  public static TradeoffPoint of(
      double share,
      double heldMib,
      double honestHeldMib,
      Rate partial,
      Rate honest,
      @Nullable Rate inline) {
    return new TradeoffPoint(
        heldMib,
        honestHeldMib,
        partial.mhashPerS(),
        partial.mhashPerS() / honest.mhashPerS(),
        inline == null ? null : 1 / (share + (1 - share) * honest.mhashPerS() / inline.mhashPerS()),
        partial.checks().checkedHashes(),
        partial.checks().checkedBy(),
        partial.checks().errorBound(),
        partial.caveats().doubtful(),
        partial,
        honest,
        inline);
  }

  /** Returns the half-width of the ratio's confidence interval, on a logarithmic scale. */
  double noise() {
    return partialBatches.noise() + honestBatches.noise();
  }

  String ratioMark() {
    return Rate.mark(partialBatches, honestBatches);
  }

  /** Returns the model's ratio, unless the inline rate that it rests on is marked. */
  Optional<Double> trustedModel() {
    boolean trusted = inlineBatches != null && inlineBatches.isTrusted();
    return trusted ? Optional.ofNullable(modelRatio) : Optional.empty();
  }

  public String inWords() {
    return String.format(
        "%s in %s MiB, %s%s of the honest rate%s; %s",
        partialBatches.inWords(),
        Text.fixed(heldMib, 0),
        Text.figure(ratio, 3),
        ratioMark(),
        trustedModel().map(model -> " (the model gives " + Text.figure(model, 3) + ")").orElse(""),
        partialBatches.checksInWords());
  }
}
