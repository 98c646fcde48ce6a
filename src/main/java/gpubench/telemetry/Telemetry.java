package gpubench.telemetry;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the sensors said around one timed step. Whatever rests on a missing sensor is null. */
public record Telemetry(
    String source,
    @Nullable Double meanWatts,
    @Nullable Double joulesPerMhash,
    @Nullable String energyFrom,
    @Nullable Boolean throttled,
    @Nullable Double throttledShare,
    List<String> throttleReasons,
    @Nullable Integer otherProcesses,
    Reading before,
    Map<String, Range> during,
    @Nullable Reading after,
    List<Sample> series) {

  /** One sensor over a step. */
  public record Range(double min, double mean, double max) {}

  /** One moment, in seconds since the timing began. */
  public record Sample(
      double seconds,
      @Nullable Double watts,
      @Nullable Double coreMhz,
      @Nullable Double memoryMhz,
      @Nullable Double celsius) {}
}
