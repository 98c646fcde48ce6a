package gpubench.telemetry;

import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A card's sensors at one moment. A sensor that is missing is null. */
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
    @Nullable Normal normal) {
  static final double BUSY_PERCENT = 10;

  // A healthy card's boost can end a fifth below the highest clock that it lists.
  private static final double LOW_CORE = 0.75;
  // A consumer card computes with its memory a few percent below its highest clock.
  private static final double LOW_MEMORY = 0.9;
  private static final double AT_THE_LIMIT = 0.97;
  private static final double BUSY_WATTS = 100;
  // The driver keeps several hundred MiB for itself, and more on a large card.
  private static final double TAKEN_MIB = 1024;

  /** The card's highest clocks, and the power limit that its maker set. */
  public record Normal(
      @Nullable Double coreMhz, @Nullable Double memoryMhz, @Nullable Double powerLimitWatts) {}

  /** Says what shows that a card of that memory is in use, given that gpubench is not using it. */
  public List<String> signsOfUse(long memoryMib) {
    List<String> signs = new ArrayList<>();
    if (busyPercent != null && busyPercent >= BUSY_PERCENT) {
      signs.add("it was " + Text.fixed(busyPercent, 0) + "% busy");
    }
    double taken = Math.min(memoryMib / 4.0, Math.max(TAKEN_MIB, memoryMib / 64.0));
    if (memoryUsedMib != null && memoryUsedMib >= taken) {
      signs.add(Text.fixed(memoryUsedMib, 0) + " MiB of its memory were taken");
    }
    Double limit = Optional.ofNullable(normal).map(Normal::powerLimitWatts).orElse(powerLimitWatts);
    if (watts != null && limit != null && watts >= Math.max(BUSY_WATTS, limit / 2)) {
      signs.add("it drew " + Text.fixed(watts, 0) + " W");
    }
    return signs;
  }

  /** Says by how much the power limit has been lowered, if it has. */
  public Optional<String> loweredLimit() {
    Double usual = normal == null ? null : normal.powerLimitWatts;
    return usual != null && powerLimitWatts != null && powerLimitWatts < AT_THE_LIMIT * usual
        ? Optional.of(
            String.format(
                "Its power limit is %s W, where the default is %s.",
                Text.fixed(powerLimitWatts, 0), Text.fixed(usual, 0)))
        : Optional.empty();
  }

  /**
   * Names what the figures show to be holding a working card back, where the driver names nothing.
   */
  List<String> unreportedLimits() {
    List<String> limits = new ArrayList<>();
    if (busyPercent != null && busyPercent < BUSY_PERCENT) {
      return limits;
    }
    if (throttleReasons == null && isAtLeast(watts, AT_THE_LIMIT, powerLimitWatts)) {
      limits.add("power cap");
    }
    if (normal != null
        && (throttleReasons == null || throttleReasons.isEmpty())
        && isBelow(coreMhz, LOW_CORE, normal.coreMhz)) {
      limits.add("low core clock");
    }
    if (normal != null && isBelow(memoryMhz, LOW_MEMORY, normal.memoryMhz)) {
      limits.add("low memory clock");
    }
    return limits;
  }

  /** The sensors that have a range, by their names in result.json. */
  Map<String, Double> gauges() {
    Map<String, Double> gauges = new LinkedHashMap<>();
    BiConsumer<String, @Nullable Double> put =
        (name, value) -> gauges.compute(name, (_, _) -> value);
    put.accept("core_mhz", coreMhz);
    put.accept("memory_mhz", memoryMhz);
    put.accept("celsius", celsius);
    put.accept("watts", watts);
    put.accept("power_limit_watts", powerLimitWatts);
    put.accept("memory_used_mib", memoryUsedMib);
    put.accept("busy_percent", busyPercent);
    return gauges;
  }

  static boolean isAtLeast(@Nullable Double value, double share, @Nullable Double whole) {
    return value != null && whole != null && value >= share * whole;
  }

  private static boolean isBelow(@Nullable Double value, double share, @Nullable Double whole) {
    return value != null && whole != null && value < share * whole;
  }
}
