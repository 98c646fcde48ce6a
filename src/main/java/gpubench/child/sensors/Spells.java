package gpubench.child.sensors;

import gpubench.results.Reading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Follows a card's conditions, such as "temperature", from one step to the next. A <i>spell</i> is
 * an unbroken series of readings that show a condition. A step may be too short to tell whether a
 * condition lasts, but a spell that began in an earlier step shows it.
 */
final class Spells {
  static final String OTHER_PROCESS = "other process";

  private static final int LEAST_READINGS = 4;
  private static final int LEAST_READINGS_OF_A_RUN = 3;
  private static final double LEAST_SECONDS = 1;

  private record Spell(double startSeconds, int readings) {}

  private final Map<String, Spell> spells = new HashMap<>();
  private final Set<String> neverAbsent = new HashSet<>();
  private long workingReadings;

  /** Adds a reading, and returns those of its conditions whose spell has lasted. */
  synchronized Set<String> add(double seconds, Reading reading) {
    // An idle card has low clocks for reasons of its own.
    Set<String> conditions =
        new HashSet<>(reading.isWorking() ? Slowdowns.reportedBy(reading) : Set.of());
    Integer others = reading.otherProcesses();
    if (others != null && others > 0) {
      conditions.add(OTHER_PROCESS);
    } else {
      spells.remove(OTHER_PROCESS);
    }
    // An idle card does not show that a slowdown has ended.
    if (reading.isWorking()) {
      spells.keySet().retainAll(conditions);
      if (workingReadings++ == 0) {
        neverAbsent.addAll(conditions);
      }
      neverAbsent.retainAll(conditions);
    }
    Set<String> lasting = new HashSet<>();
    for (String condition : conditions) {
      Spell before = spells.getOrDefault(condition, new Spell(seconds, 0));
      Spell spell = new Spell(before.startSeconds(), before.readings() + 1);
      spells.put(condition, spell);
      if (spell.readings() >= LEAST_READINGS && seconds - spell.startSeconds() >= LEAST_SECONDS) {
        lasting.add(condition);
      }
    }
    return lasting;
  }

  /**
   * Returns the conditions that every reading of the working card has shown, which is all that a
   * run of less than a second can tell.
   */
  synchronized Set<String> neverAbsent() {
    return workingReadings >= LEAST_READINGS_OF_A_RUN ? Set.copyOf(neverAbsent) : Set.of();
  }

  /**
   * Counts the samples of one step that show each condition, so that a brief one can be ignored. A
   * condition is <i>sustained</i> if it shows in at least a tenth of the samples and for a second
   * in all, or for ten seconds without a break.
   */
  static final class Tally {
    private static final double LEAST_SHARE = 0.1;
    private static final int LEAST_SAMPLES = Monitor.SAMPLES_PER_SECOND;
    private static final int LONG_SPELL_SAMPLES = 10 * Monitor.SAMPLES_PER_SECOND;

    private final Map<String, Integer> counts = new LinkedHashMap<>();
    private final Map<String, Integer> inARow = new HashMap<>();
    private final Set<String> withALongSpell = new HashSet<>();
    private long samples;

    void add(Set<String> conditions) {
      samples++;
      inARow.keySet().retainAll(conditions);
      for (String condition : conditions) {
        counts.merge(condition, 1, Integer::sum);
        if (inARow.merge(condition, 1, Integer::sum) >= LONG_SPELL_SAMPLES) {
          withALongSpell.add(condition);
        }
      }
    }

    /** Takes back that many samples of a condition. */
    void retract(String condition, int count) {
      counts.computeIfPresent(condition, (_, counted) -> counted - count);
    }

    /**
     * Returns each sustained condition with its share of the samples. {@code lasting} names those
     * that {@link Spells} has followed for over a second, which a short step cannot do alone.
     */
    Map<String, Double> sustained(Set<String> lasting) {
      Map<String, Double> shares = new LinkedHashMap<>();
      counts.forEach(
          (condition, count) -> {
            double share = (double) count / samples;
            boolean longEnough = count >= LEAST_SAMPLES || lasting.contains(condition);
            if ((share >= LEAST_SHARE && longEnough) || withALongSpell.contains(condition)) {
              shares.put(condition, share);
            }
          });
      return shares;
    }
  }
}
