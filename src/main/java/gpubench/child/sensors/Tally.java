package gpubench.child.sensors;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Counts the samples of one step that show each condition, so that a brief one can be ignored. A
 * condition is <i>sustained</i> if it shows in at least a tenth of the samples and for a second in
 * all, or for ten seconds without a break.
 */
final class Tally {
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
