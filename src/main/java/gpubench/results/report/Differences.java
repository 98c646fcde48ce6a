package gpubench.results.report;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Builds the end of a label, which lists the conditions in which an item differs from its peers.
 *
 * <p>Of two runs of one hash that differ only in their lane, the first gets ", lane cuda" and the
 * second ", lane opencl". A run whose peers all agree with it gets "".
 */
final class Differences<T> {
  private final IdentityHashMap<T, String> words = new IdentityHashMap<>();

  /** Items are peers if {@code peerKey} gives equal values for them. */
  Differences(List<T> items, Function<T, ?> peerKey, Function<T, Map<String, String>> conditions) {
    Map<List<?>, Set<String>> valuesAmongPeers = new HashMap<>();
    for (T item : items) {
      Object peers = peerKey.apply(item);
      conditions
          .apply(item)
          .forEach(
              (name, value) ->
                  valuesAmongPeers
                      .computeIfAbsent(List.of(peers, name), _ -> new HashSet<>())
                      .add(value));
    }
    for (T item : items) {
      Object peers = peerKey.apply(item);
      StringBuilder text = new StringBuilder();
      for (Map.Entry<String, String> condition : conditions.apply(item).entrySet()) {
        if (valuesAmongPeers.getOrDefault(List.of(peers, condition.getKey()), Set.of()).size()
            > 1) {
          text.append(", ").append(condition.getKey()).append(' ').append(condition.getValue());
        }
      }
      words.put(item, text.toString());
    }
  }

  /** Returns the item's differing conditions, each after a comma. */
  String of(T item) {
    return words.getOrDefault(item, "");
  }
}
