package gpubench.pack;

import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One parameter of a family, such as Argon2's number of passes. A family declares it once:
 *
 * <pre>{@code
 * Parameter<Integer> PASSES = Parameter.number("passes", "passes over the memory", 1, 65536).byDefault(3);
 * }</pre>
 *
 * <p>From that follow the field {@code parameters.passes} of pack.json, the option {@code --passes}
 * of 'pack new' with its help, and {@code --set passes=N}. All of them accept the same range.
 *
 * @param label stands for the value in the help
 * @param defaultValue computes the default from a new pack's name, or gives null if there is none
 */
public record Parameter<T>(
    String name,
    String label,
    String meaning,
    Function<Field, T> fromManifest,
    Function<Setting, T> fromOption,
    Function<String, @Nullable T> defaultValue,
    String defaultInWords) {

  public static Parameter<Integer> number(String name, String meaning, int min, int max) {
    return number(name, meaning, min, max, option -> option.integer(min, max));
  }

  /** A size in MiB, which an option may also give as "2GiB". */
  public static Parameter<Integer> mebibytes(String name, String meaning, int max) {
    return number(name, meaning, 1, max, option -> option.mebibytes(1, max));
  }

  /** A size in KiB, which an option may also give as "64MiB". */
  public static Parameter<Integer> kibibytes(String name, String meaning, int min, int max) {
    return number(name, meaning, min, max, option -> option.kibibytes(min, max));
  }

  private static Parameter<Integer> number(
      String name, String meaning, int min, int max, Function<Setting, Integer> fromOption) {
    return new Parameter<>(
        name, "N", meaning, field -> field.integer(min, max), fromOption, _ -> null, "");
  }

  /** One of the constants of an enum. */
  public static <E extends Enum<E>> Parameter<E> choice(
      String name, String label, String meaning, E usual) {
    Class<E> type = usual.getDeclaringClass();
    Function<Field, E> fromManifest = field -> field.constant(type);
    Function<Setting, E> fromOption = option -> option.constant(type);
    return new Parameter<>(
        name, label, meaning, fromManifest, fromOption, _ -> usual, Text.word(usual));
  }

  /** Any text. Its default is the pack's name. */
  public static Parameter<String> seed(String name, String meaning) {
    return new Parameter<>(
        name, "TEXT", meaning, Field::text, Setting::text, pack -> pack, "the pack's name");
  }

  /** Returns this parameter with the value that a new pack gets if the option is not given. */
  public Parameter<T> byDefault(T value) {
    return new Parameter<>(
        name, label, meaning, fromManifest, fromOption, _ -> value, value.toString());
  }

  /** Returns this parameter with help for a default that follows from the other parameters. */
  public Parameter<T> byDefaultDerived(String inWords) {
    return new Parameter<>(name, label, meaning, fromManifest, fromOption, _ -> null, inWords);
  }

  /** Returns its option of 'pack new', such as "--memory-kib". */
  public String flag() {
    return "--" + name.replace('_', '-');
  }

  public String help() {
    return meaning + " (" + defaultInWords + ")";
  }
}
