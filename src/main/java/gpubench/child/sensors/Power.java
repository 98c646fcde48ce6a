package gpubench.child.sensors;

import gpubench.results.Reading;
import gpubench.text.Text;
import java.util.DoubleSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out a step's mean power. It prefers the card's energy counter, and checks that against the
 * mean of the power samples.
 */
final class Power {
  // NVML's power is a mean over a second, and its counter moves in steps of up to a tenth of one.
  static final double LEAST_SECONDS = 3;
  private static final double LAG_SECONDS = 1;
  private static final double TOLERANCE = 1.15;
  private static final int LEAST_SAMPLES = 5;

  /** {@code contradiction} says which readings cannot both be right. */
  record Mean(double watts, String from, @Nullable String contradiction) {}

  private final DoubleSummaryStatistics samples = new DoubleSummaryStatistics();
  private @Nullable Double joules = 0.0;
  private double limitWatts;

  void sample(double secondsIntoTheStretch, Reading reading) {
    if (reading.watts() != null && secondsIntoTheStretch >= LAG_SECONDS) {
      samples.accept(reading.watts());
    }
    limitWatts = Math.max(limitWatts, Objects.requireNonNullElse(reading.powerLimitWatts(), 0.0));
  }

  void addStretch(Reading first, Reading last) {
    Double before = first.energyCounterJoules();
    Double after = last.energyCounterJoules();
    joules = joules == null || before == null || after == null ? null : joules + after - before;
  }

  /**
   * Returns the mean over all stretches, which together took {@code seconds}. The energy counter is
   * used only once they have {@code ended}.
   */
  Optional<Mean> mean(double seconds, boolean ended) {
    Double counted = ended && joules != null ? joules / seconds : null;
    boolean sampled = samples.getCount() >= LEAST_SAMPLES;
    double average = samples.getAverage();
    if (seconds < LEAST_SECONDS) {
      return Optional.empty();
    }
    if (sampled
        && counted != null
        && (counted > TOLERANCE * average || average > TOLERANCE * counted)) {
      String contradiction =
          String.format(
              "the energy counter gives %s W and the power samples %s W",
              Text.fixed(counted, 0), Text.fixed(average, 0));
      return Optional.of(new Mean(average, "power samples", contradiction));
    }
    if (counted != null && counted > 0) {
      return Optional.of(withinTheLimit(counted, "energy counter"));
    }
    return sampled ? Optional.of(withinTheLimit(average, "power samples")) : Optional.empty();
  }

  private Mean withinTheLimit(double watts, String from) {
    return new Mean(
        watts,
        from,
        limitWatts > 0 && watts > TOLERANCE * limitWatts
            ? String.format(
                "the card draws %s W by the %s, with a limit of %s W",
                Text.fixed(watts, 0), from, Text.fixed(limitWatts, 0))
            : null);
  }
}
