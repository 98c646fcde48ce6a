package gpubench.telemetry;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the sensors said around one timed step. Whatever rests on a missing sensor is null, and
 * {@code unknown} names it. {@code contradiction} says which readings cannot both be right.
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
    @Nullable Integer otherProcesses,
    List<String> unknown,
    Reading before,
    Map<String, Range> during,
    @Nullable Reading after,
    List<Sample> series) {
  private static final double SETTLING_SECONDS = 15;
  // The sensor gives whole degrees, so a steady card may still show one more.
  private static final double SETTLED_CELSIUS = 1;

  /** One sensor over a step. */
  public record Range(double min, double mean, double max) {}

  /** One moment, in seconds since the timing began. */
  public record Sample(
      double seconds,
      @Nullable Double watts,
      @Nullable Double coreMhz,
      @Nullable Double memoryMhz,
      @Nullable Double celsius) {}

  /** Whether the temperature has set no new high lately, or is unknown. */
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
