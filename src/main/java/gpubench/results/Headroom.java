package gpubench.results;

import gpubench.text.Text;
import java.util.Optional;

/**
 * How many times faster the honest kernel could be before it reached its ceiling. A shortcut's rate
 * is given as a ratio to the honest kernel's, so that ratio describes the hash only where the
 * headroom is small. Otherwise it mostly shows how well each of the two kernels was written.
 */
public final class Headroom {
  private Headroom() {}

  /**
   * Says why no verdict follows from a shortcut's ratio, if none does. The verdict would be whether
   * {@code ratio} lies above or below {@code breakEven}, and it must still hold if either kernel
   * gained all of the headroom.
   */
  public static Optional<String> whyNoVerdict(Run run, double ratio, double breakEven) {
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
}
