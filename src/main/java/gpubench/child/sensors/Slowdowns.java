package gpubench.child.sensors;

import gpubench.results.Reading;
import gpubench.results.Telemetry;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what, if anything, slowed a card during one step. A card at its default power limit works
 * as designed, and so does the lower core clock that follows from that limit.
 */
final class Slowdowns {
  // The causes, as result.json names them.

  static final String POWER_BRAKE = "power brake";
  static final String HARDWARE_SLOWDOWN = "hardware slowdown";
  static final String OWNERS_CLOCKS = "clocks set by the owner";
  static final String SYNC_BOOST = "sync boost";
  static final String DISPLAY_CLOCK = "display clock";
  private static final String LOW_CORE_CLOCK = "low core clock";
  private static final String LOW_MEMORY_CLOCK = "low memory clock";

  // This condition is counted like a cause, but is no fault.
  private static final String AT_DEFAULT_LIMIT = "default power limit";
  private static final Set<String> CLOCK_SETTINGS =
      Set.of(OWNERS_CLOCKS, SYNC_BOOST, DISPLAY_CLOCK);

  // Shares of the power limit. The draw is a mean, so its peaks reach the limit before it does.
  private static final double AT_THE_LIMIT = 0.95;
  private static final double NEAR_THE_LIMIT = 0.85;
  // Shares of the highest clocks. A healthy card's boost can end a fifth below the highest core
  // clock, and a consumer card computes with its memory a few percent below the highest.
  private static final double FULL_CORE = 0.98;
  private static final double LOW_CORE = 0.75;
  private static final double LOW_MEMORY = 0.9;
  // A driver's flags come and go while the clock stays low, so a flag explains it for this long.
  private static final double EXPLAINED_SECONDS = 2;
  // A card that was idle may take this long to raise its clocks.
  private static final double RAMP_SECONDS = 3;

  private final Spells.Tally tally = new Spells.Tally();
  // For each clock that has not yet risen in this stretch, the samples that were counted as low.
  private final Map<String, Integer> samplesOfRamp = new HashMap<>();
  private double lastExplained;

  /** Returns the conditions that one reading shows directly, without a guess from its clocks. */
  static Set<String> reportedBy(Reading reading) {
    Set<String> conditions =
        new LinkedHashSet<>(Objects.requireNonNullElse(reading.throttleReasons(), Set.of()));
    if (conditions.contains(Telemetry.TEMPERATURE) || conditions.contains(POWER_BRAKE)) {
      // The driver sets this general flag together with the specific one.
      conditions.remove(HARDWARE_SLOWDOWN);
    }
    // Many owners set the clocks to their highest. Such a setting holds nothing back, even where
    // the power limit keeps the card from reaching it.
    if (Reading.isAtLeast(reading.coreMhz(), FULL_CORE, normal(reading).coreMhz())
        || Reading.isAtLeast(reading.watts(), NEAR_THE_LIMIT, reading.powerLimitWatts())) {
      conditions.removeAll(CLOCK_SETTINGS);
    }
    if (Reading.isAtLeast(reading.watts(), AT_THE_LIMIT, reading.powerLimitWatts())) {
      conditions.add(Telemetry.POWER_CAP);
    }
    if (!Reading.isLoweredLimit(reading.powerLimitWatts(), reading.defaultLimitWatts())
        && conditions.remove(Telemetry.POWER_CAP)) {
      conditions.add(AT_DEFAULT_LIMIT);
    }
    return conditions;
  }

  void beginStretch() {
    samplesOfRamp.put(LOW_CORE_CLOCK, 0);
    samplesOfRamp.put(LOW_MEMORY_CLOCK, 0);
    lastExplained = Double.NEGATIVE_INFINITY;
  }

  /** Counts a sample that was taken that many seconds into the stretch. */
  void add(double seconds, Reading reading) {
    if (!reading.isWorking()) {
      return;
    }
    Set<String> conditions = reportedBy(reading);
    if (!conditions.isEmpty()) {
      lastExplained = seconds;
    }
    boolean lowCore = Reading.isBelow(reading.coreMhz(), LOW_CORE, normal(reading).coreMhz());
    boolean lowMemory =
        Reading.isBelow(reading.memoryMhz(), LOW_MEMORY, normal(reading).memoryMhz());
    if (reading.isFullyLoaded() && lowCore && seconds - lastExplained > EXPLAINED_SECONDS) {
      conditions.add(LOW_CORE_CLOCK);
    }
    if (reading.isFullyLoaded() && lowMemory) {
      conditions.add(LOW_MEMORY_CLOCK);
    }
    tally.add(conditions);
    if (seconds > RAMP_SECONDS) {
      samplesOfRamp.clear();
    }
    followRamp(LOW_CORE_CLOCK, lowCore, conditions);
    followRamp(LOW_MEMORY_CLOCK, lowMemory, conditions);
  }

  /**
   * Returns each sustained cause of a slowdown with its share of the samples. {@code lasting} is as
   * for {@link Spells.Tally#sustained}.
   */
  Map<String, Double> causes(Set<String> lasting) {
    Map<String, Double> causes = new LinkedHashMap<>(tally.sustained(lasting));
    causes.remove(AT_DEFAULT_LIMIT);
    return causes;
  }

  /** Returns the share of the samples at the default power limit, if that was sustained. */
  @Nullable Double shareAtDefaultLimit(Set<String> lasting) {
    return tally.sustained(lasting).get(AT_DEFAULT_LIMIT);
  }

  /** A clock that rises early in a stretch was only ramping up, so its low samples do not count. */
  private void followRamp(String clock, boolean low, Set<String> counted) {
    Integer samples = samplesOfRamp.get(clock);
    if (samples == null) {
      return;
    }
    if (!low) {
      tally.retract(clock, samples);
      samplesOfRamp.remove(clock);
    } else if (counted.contains(clock)) {
      samplesOfRamp.put(clock, samples + 1);
    }
  }

  private static Reading.Normal normal(Reading reading) {
    return Objects.requireNonNullElse(reading.normal(), new Reading.Normal(null, null, null));
  }
}
