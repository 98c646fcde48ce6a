package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The values from which a family makes its algorithm. They come from a manifest, from the options
 * of 'pack new', or from a manifest with changes by --set. The family reads them in the same way
 * each time, and every error names the place where the user wrote the value.
 *
 * <p>Each value is taken from {@code options}, or else from {@code stored}, or else is its default.
 *
 * @param newPackName null while a manifest is only read. Then no value may be missing or left over.
 * @param used collects the values that the family has read, in that order, for a manifest
 */
public record ParameterValues(
    Field stored,
    Map<String, Setting> options,
    @Nullable String newPackName,
    Consumer<String> warnings,
    ObjectNode used) {
  /** A change to one parameter that would end a clash with another. */
  public record Cure(String parameter, int value, String advice) {}

  /** Takes the values of a pack that exists already. Every warning about those is an error. */
  ParameterValues(Field stored, Map<String, Setting> changes, @Nullable String newPackName) {
    this(stored, changes, newPackName, ParameterValues::refuse, Json.object());
  }

  private static void refuse(String warning) {
    throw new BadInputException(warning);
  }

  /** Returns a value that every manifest of the family must have. */
  public <T> T get(Parameter<T> parameter) {
    T value = find(parameter);
    // Asking the manifest for the missing field gives the error that names it.
    return value != null ? value : parameter.fromManifest().apply(stored.get(parameter.name()));
  }

  /** Returns a value that a manifest may leave out. */
  public <T> T get(Parameter<T> parameter, T ifLeftOut) {
    return Objects.requireNonNullElse(find(parameter), ifLeftOut);
  }

  private <T> @Nullable T find(Parameter<T> parameter) {
    String name = parameter.name();
    T value = null;
    if (options.containsKey(name)) {
      value = parameter.fromOption().apply(options.get(name));
    } else if (stored.has(name)) {
      value = parameter.fromManifest().apply(stored.get(name));
    } else if (newPackName != null) {
      value = parameter.defaultValue().apply(newPackName);
    }
    if (value instanceof Integer number) {
      used.put(name, number);
    } else if (value != null) {
      used.put(name, value instanceof Enum<?> constant ? Text.word(constant) : value.toString());
    }
    return value;
  }

  /**
   * Objects to a parameter that the other values make meaningless, if the user wrote it. That is a
   * warning in 'pack new', and otherwise an error.
   */
  public void objectTo(Parameter<?> parameter, String causeAndFix) {
    String name = parameter.name();
    if (options.containsKey(name)) {
      warnings.accept(options.get(name).origin() + " " + causeAndFix);
    } else if (newPackName == null && stored.has(name)) {
      warnings.accept(stored.get(name).origin() + " " + causeAndFix);
    }
  }

  /** Returns the error for a value that is within its range, but breaks a further rule. */
  public BenchException invalid(Parameter<?> parameter, String wanted) {
    Setting option = options.get(parameter.name());
    return option != null ? option.invalid(wanted) : stored.get(parameter.name()).invalid(wanted);
  }

  public Cure lower(Parameter<Integer> parameter, int most) {
    return new Cure(
        parameter.name(), get(parameter), "lower " + parameter.name() + " to at most " + most);
  }

  public Cure raise(Parameter<Integer> parameter, int least) {
    return new Cure(
        parameter.name(), get(parameter), "raise " + parameter.name() + " to at least " + least);
  }

  /** Returns the error for two values that are each in range, but break a rule together. */
  public BenchException clash(String rule, Cure first, Cure second) {
    if (!options.containsKey(first.parameter) && options.containsKey(second.parameter)) {
      // The message starts with the value that the user gave.
      return clash(rule, second, first);
    }
    return new BadInputException(
        "%s is %s and %s is %s, but %s. Either %s, or %s.",
        newPackName == null ? stored.get(first.parameter).origin() : origin(first.parameter),
        first.value,
        newPackName == null ? second.parameter : origin(second.parameter),
        second.value,
        rule,
        first.advice,
        second.advice);
  }

  private String origin(String name) {
    return options.containsKey(name) ? options.get(name).origin() : "the pack's " + name;
  }
}
