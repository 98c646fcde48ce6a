package gpubench.pack;

import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Explains values of --set or --vary that make some other field of a pack's manifest invalid. A
 * custom pack's fields are arbitrary expressions of its parameters, so a value that works is found
 * by bisection between the pack's own value and the refused one.
 */
record RefusedValues(Pack pack, Map<String, String> values, Map<String, String> origins) {
  private static final String NUMBER = "-?\\d{1,18}";

  BenchException explain(BenchException refusal) {
    if (!Revision.accepts(pack, values)) {
      for (String name : values.keySet()) {
        Optional<Long> working = workingValue(name);
        if (working.isPresent()) {
          return refusal.withMessage(
              "%s does not suit pack %s, though %s=%s would: %s",
              asGiven(name), pack.name(), name, working.get(), refusal.getMessage());
        }
      }
    }
    return refusal.withMessage(
        "with %s: %s",
        values.keySet().stream().map(this::asGiven).collect(Collectors.joining(" and ")),
        refusal.getMessage());
  }

  private String asGiven(String name) {
    return origins.get(name) + "=" + Text.oneLine(values.getOrDefault(name, ""));
  }

  /** Returns empty unless a change of this one number is enough. */
  private Optional<Long> workingValue(String name) {
    String own = Revision.valueOf(pack, name).orElse("");
    String refused = values.getOrDefault(name, "").strip();
    if (!own.matches(NUMBER) || !refused.matches(NUMBER) || !works(name, Long.parseLong(own))) {
      return Optional.empty();
    }
    long good = Long.parseLong(own);
    long bad = Long.parseLong(refused);
    while (Math.abs(bad - good) > 1) {
      long middle = (good + bad) / 2;
      if (works(name, middle)) {
        good = middle;
      } else {
        bad = middle;
      }
    }
    return Optional.of(good);
  }

  private boolean works(String name, long value) {
    Map<String, String> tried = new TreeMap<>(values);
    tried.put(name, String.valueOf(value));
    return Revision.accepts(pack, tried);
  }
}
