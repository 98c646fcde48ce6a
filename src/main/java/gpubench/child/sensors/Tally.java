package gpubench.child.sensors;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Counts the samples of one step that show each condition, to tell a sustained condition from a
 * blip. A condition is sustained if it shows in a tenth of the samples and in a second's worth of
 * them, or for ten seconds on end.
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
   * Returns each sustained condition with its share of the samples. {@code lasting} names the
   * conditions that {@link Spells} knows to be no blips, which a short step cannot show alone.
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
