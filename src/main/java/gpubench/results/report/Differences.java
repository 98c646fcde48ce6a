package gpubench.results.report;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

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
    for (List<T> peers : items.stream().collect(Collectors.groupingBy(peerKey)).values()) {
      Map<String, Set<String>> valuesByName = new HashMap<>();
      for (T peer : peers) {
        conditions
            .apply(peer)
            .forEach(
                (name, value) ->
                    valuesByName.computeIfAbsent(name, _ -> new HashSet<>()).add(value));
      }
      valuesByName.values().removeIf(values -> values.size() == 1);
      for (T peer : peers) {
        Map<String, String> differing = new LinkedHashMap<>(conditions.apply(peer));
        differing.keySet().retainAll(valuesByName.keySet());
        StringBuilder text = new StringBuilder();
        differing.forEach(
            (name, value) -> text.append(", ").append(name).append(' ').append(value));
        words.put(peer, text.toString());
      }
    }
  }

  /** Returns the item's differing conditions, each after a comma. */
  String of(T item) {
    return words.getOrDefault(item, "");
  }
}
