package gpubench.results.step;

import gpubench.results.Ceiling;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.text.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The inline kernel's rate, and its ratio to the honest kernel's. The honest rate is that of
 * batches which took turns with the inline ones, and not the raw run's.
 */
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

  /**
   * Says why a ratio to the honest kernel does not show whether a shortcut pays, if it does not.
   * The ratio describes the hash only if the honest kernel is near its ceiling, and otherwise shows
   * how well each kernel was written. So it must stay on its side of {@code breakEven} even if
   * either kernel gained the whole factor by which the honest one falls short of the ceiling.
   */
  static Optional<String> whyNoVerdict(Run run, double ratio, double breakEven) {
    Ceiling ceiling = run.rate().filter(Rate::isTrusted).flatMap(Rate::probed).orElse(null);
    if (ceiling == null || ceiling.fraction() <= 0 || ceiling.missedTheLimit()) {
      return Optional.of(
          "the run has no usable ceiling to tell how much faster the honest kernel could be");
    }
    double distance = Math.max(ratio / breakEven, breakEven / ratio);
    if (ceiling.isFarAboveTheKernel() || distance * ceiling.fraction() < 1) {
      return Optional.of(
          "the honest kernel reaches only "
              + Text.fixed(100 * ceiling.fraction(), 0)
              + "% of its ceiling, and faster kernels could change the ratio");
    }
    return Optional.empty();
  }

  String rateText() {
    return Text.rate(mhashPerS) + Rate.mark(inlineBatches);
  }

  String ratioText() {
    return Text.fixed(ratio, 3) + ratioMark();
  }

  String ratioMark() {
    return Rate.mark(inlineBatches, honestBatches);
  }
}
