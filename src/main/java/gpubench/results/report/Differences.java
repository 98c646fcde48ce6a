package gpubench.results.report;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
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
      List<Map<String, String>> all = peers.stream().map(conditions).toList();
      for (int i = 0; i < peers.size(); i++) {
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, String> own : all.get(i).entrySet()) {
          String name = own.getKey();
          String value = own.getValue();
          if (all.stream().anyMatch(peer -> !peer.getOrDefault(name, value).equals(value))) {
            text.append(", ").append(name).append(' ').append(value);
          }
        }
        words.put(peers.get(i), text.toString());
      }
    }
  }

  /** Returns the item's differing conditions, each after a comma. */
  String of(T item) {
    return words.getOrDefault(item, "");
  }
}
