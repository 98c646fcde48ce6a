package gpubench.results;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A card's sensors at one moment. A sensor that is missing is null. {@code throttleReasons} and
 * {@code idle} are the driver's raw flags, and a reported reason need not be a fault.
 */
public record Reading(
    @Nullable Double coreMhz,
    @Nullable Double memoryMhz,
    @Nullable Double celsius,
    @Nullable Double watts,
    @Nullable Double powerLimitWatts,
    @Nullable Double memoryUsedMib,
    @Nullable Double energyCounterJoules,
    @Nullable Integer otherProcesses,
    @Nullable List<String> throttleReasons,
    @Nullable Double busyPercent,
    @Nullable Boolean idle,
    @Nullable Normal normal) {
  static final String POWER_LIMIT = "power_limit_watts";
  public static final double BUSY_PERCENT = 10;

  private static final double FULL_LOAD_PERCENT = 80;

  /** The card's highest clocks, and the power limit that its maker set. */
  public record Normal(
      @Nullable Double coreMhz, @Nullable Double memoryMhz, @Nullable Double powerLimitWatts) {}

  /** Whether the card had work, as far as its sensors tell. */
  public boolean isWorking() {
    return busyPercent != null ? busyPercent >= BUSY_PERCENT : !Boolean.TRUE.equals(idle);
  }

  /** Whether the card had so much work that it had no cause to lower its clocks to save power. */
  public boolean isFullyLoaded() {
    return busyPercent != null ? busyPercent >= FULL_LOAD_PERCENT : isWorking();
  }

  public @Nullable Double defaultLimitWatts() {
    return normal == null ? null : normal.powerLimitWatts;
  }

  /** The sensors that have a range, by their names in result.json. */
  public Map<String, Double> gauges() {
    Map<String, Double> gauges = new LinkedHashMap<>();
    BiConsumer<String, @Nullable Double> put =
        (name, value) -> gauges.compute(name, (_, _) -> value);
    put.accept("core_mhz", coreMhz);
    put.accept("memory_mhz", memoryMhz);
    put.accept("celsius", celsius);
    put.accept("watts", watts);
    put.accept(POWER_LIMIT, powerLimitWatts);
    put.accept("memory_used_mib", memoryUsedMib);
    put.accept("busy_percent", busyPercent);
    return gauges;
  }

  public static boolean isAtLeast(@Nullable Double value, double share, @Nullable Double whole) {
    return value != null && whole != null && value >= share * whole;
  }

  public static boolean isBelow(@Nullable Double value, double share, @Nullable Double whole) {
    return value != null && whole != null && value < share * whole;
  }

  /** Whether a power limit is more than 3% below the card's default limit. */
  public static boolean isLoweredLimit(@Nullable Double limitWatts, @Nullable Double defaultWatts) {
    return isBelow(limitWatts, 0.97, defaultWatts);
  }
}
