package gpubench.results;

import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the card's sensors read around one timed step. A figure whose sensor is missing is null.
 * Throttling, the power limit and other processes are recorded only if they lasted.
 *
 * @param contradiction which readings cannot both be right
 * @param atPowerLimitShare the share of the samples at the default power limit, which is no fault
 * @param unknown what cannot be known because a sensor is missing
 */
public record Telemetry(
    String source,
    @Nullable Double meanWatts,
    @Nullable Double joulesPerMhash,
    @Nullable String energyFrom,
    @Nullable String contradiction,
    @Nullable Boolean throttled,
    @Nullable Double throttledShare,
    List<String> throttleReasons,
    @Nullable Double atPowerLimitShare,
    @Nullable Integer otherProcesses,
    List<String> unknown,
    Reading before,
    Map<String, Range> during,
    @Nullable Reading after,
    List<Sample> series) {
  /** The throttle reason of a card that its power limit holds back. */
  public static final String POWER_CAP = "power cap";

  /** The throttle reason of a card that is too hot. */
  public static final String TEMPERATURE = "temperature";

  private static final double SETTLING_SECONDS = 15;
  // The sensor gives whole degrees, so a steady card may still show one more.
  private static final double SETTLED_CELSIUS = 1;

  /** One sensor over a step. */
  public record Range(double min, double mean, double max) {}

  /** The sensors at one moment, given in seconds since the timing began. */
  public record Sample(
      double seconds,
      @Nullable Double watts,
      @Nullable Double coreMhz,
      @Nullable Double memoryMhz,
      @Nullable Double celsius) {}

  /** Says by how much the power limit was lowered, if that slowed the card. */
  public Optional<String> limitThatSlowedIt() {
    return throttleReasons.contains(POWER_CAP) ? loweredLimit() : Optional.empty();
  }

  /** States what is worth knowing about a power limit that did not throttle the card. */
  public Optional<String> harmlessLimit() {
    if (throttleReasons.contains(POWER_CAP)) {
      return Optional.empty();
    }
    if (atPowerLimitShare == null) {
      return loweredLimit()
          .map(lowered -> lowered + " The samples do not show it staying at that limit.");
    }
    String share = Text.fixed(100 * atPowerLimitShare, 0);
    String whichLimit =
        before.defaultLimitWatts() == null || before.powerLimitWatts() == null
            ? "The driver does not say whether that limit is the default."
            : "That is its default limit, at which a card is designed to run.";
    return Optional.of("It ran at its power limit in " + share + "% of the samples. " + whichLimit);
  }

  /**
   * Returns a sentence with the power limit and its default, or empty unless the limit is known to
   * be below the default.
   */
  public Optional<String> loweredLimit() {
    Range limits = during.get(Reading.POWER_LIMIT);
    Double limit = limits != null ? Double.valueOf(limits.min()) : before.powerLimitWatts();
    Double usual = before.defaultLimitWatts();
    if (limit == null || usual == null || !Reading.isLoweredLimit(limit, usual)) {
      return Optional.empty();
    }
    String lowered = "Its power limit is " + Text.fixed(limit, 0) + " W";
    return Optional.of(lowered + ", where the default is " + Text.fixed(usual, 0) + ".");
  }

  /** Whether the temperature has stopped rising. An unknown temperature counts as settled. */
  public boolean hasSettled() {
    double end = series.isEmpty() ? 0 : series.getLast().seconds();
    return highestCelsiusUntil(end)
        <= highestCelsiusUntil(end - SETTLING_SECONDS) + SETTLED_CELSIUS;
  }

  private double highestCelsiusUntil(double seconds) {
    return series.stream()
        .filter(sample -> sample.seconds() <= seconds)
        .flatMap(sample -> Stream.ofNullable(sample.celsius()))
        .reduce(0.0, Math::max);
  }
}
