package gpubench.pack;

import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What was asked of 'pack new' or by --set: the name, and the other options by flag. */
public record Choices(
    String name,
    Map<String, String> options,
    Consumer<String> warnings,
    UnaryOperator<String> originOfFlag) {
  public Choices(String name, Map<String, String> options, Consumer<String> warnings) {
    this(name, options, warnings, flag -> flag);
  }

  public Optional<Setting> get(String flag) {
    return Setting.of(originOfFlag.apply(flag), options.get(flag));
  }

  /** Returns the flag's whole number, or else the usual one. */
  public int integer(String flag, int min, int max, int usual) {
    return get(flag).map(given -> given.integer(min, max)).orElse(usual);
  }

  /** Every family takes --header as well. */
  void requireKnownTo(Family family) {
    List<String> allowed =
        Stream.concat(
                family.parameters().stream().map(Family.Parameter::flag), Stream.of("--header"))
            .toList();
    options.keySet().stream()
        .filter(flag -> !allowed.contains(flag))
        .findFirst()
        .ifPresent(
            flag -> {
              throw new BadInputException(
                  "%s has no meaning for --family %s, which takes %s. Remove it, or choose another"
                      + " family.",
                  flag, family.name(), String.join(", ", allowed));
            });
  }

  /** The vectors' header. */
  public String header(Family family, int bytes) {
    return get("--header")
        .map(header -> Text.hexBytes(header.text(), bytes, header.origin()))
        .orElseGet(() -> Vectors.headerFrom(family.name() + " vectors " + name, bytes));
  }
}
