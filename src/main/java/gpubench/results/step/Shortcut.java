package gpubench.results.step;

import gpubench.results.Rate;
import org.jspecify.annotations.Nullable;

/** The ratio's honest rate is that of the batches in between, not the raw run's. */
public record Shortcut(
    double mhashPerS,
    double honestMhashPerS,
    double ratio,
    int checkedHashes,
    @Nullable String checkedBy,
    @Nullable Double errorBound,
    @Nullable String doubtful,
    Rate inlineBatches,
    Rate honestBatches) {
  public static Shortcut of(Rate inline, Rate honest) {
    return new Shortcut(
        inline.mhashPerS(),
        honest.mhashPerS(),
        inline.mhashPerS() / honest.mhashPerS(),
        inline.checks().checkedHashes() + honest.checks().checkedHashes(),
        inline.checks().checkedBy(),
        inline.checks().errorBound(),
        inline.caveats().doubtful(),
        inline,
        honest);
  }

  String ratioMark() {
    return Rate.mark(inlineBatches, honestBatches);
  }
}
