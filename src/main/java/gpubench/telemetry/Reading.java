package gpubench.telemetry;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    @Nullable List<String> throttleReasons) {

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
    return gauges;
  }
}
