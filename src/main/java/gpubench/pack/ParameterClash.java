package gpubench.pack;

import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.util.Map;

/** Two parameters that are each within their range, but do not go together. */
public final class ParameterClash extends BadInputException {
  /** One of the two. {@code cure} ends the clash by itself, such as "lower lanes to 8192". */
  public record Side(String name, int value, String cure) {
    public static Side atMost(String name, int value, int most) {
      return new Side(name, value, "lower " + name + " to at most " + most);
    }

    public static Side atLeast(String name, int value, int least) {
      return new Side(name, value, "raise " + name + " to at least " + least);
    }
  }

  private final transient Side first;
  private final transient Side second;
  private final String rule;

  /** Names them as fields of {@code parameters}. */
  public ParameterClash(Field parameters, Side first, Side second, String rule) {
    super(sentence(parameters.get(first.name).origin(), first, second.name, second, rule));
    this.first = first;
    this.second = second;
    this.rule = rule;
  }

  /** Names them as the user gave them. The map has the option of each parameter that was given. */
  BenchException asGiven(Map<String, String> optionByName) {
    boolean swapped = !optionByName.containsKey(first.name);
    Side given = swapped ? second : first;
    Side other = swapped ? first : second;
    return new BadInputException(
        sentence(
            optionByName.getOrDefault(given.name, given.name),
            given,
            optionByName.getOrDefault(other.name, "the pack's " + other.name),
            other,
            rule));
  }

  private static String sentence(
      String firstOrigin, Side first, String secondOrigin, Side second, String rule) {
    return String.format(
        "%s is %s and %s is %s, but %s. Either %s, or %s.",
        firstOrigin, first.value, secondOrigin, second.value, rule, first.cure, second.cure);
  }
}
