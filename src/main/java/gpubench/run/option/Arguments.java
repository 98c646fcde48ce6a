package gpubench.run.option;

import gpubench.text.Setting;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The shared options of one command line. They are parsed as text, and converted only when their
 * mixin is asked for, so that a script can pass one set of options and variables to every command.
 */
public final class Arguments {
  private final Map<String, OptionSpec> usedByFlag = new HashMap<>();
  private final Map<String, String> environment;
  private final CommandSpec command;
  private final List<OptionSpec> shared;

  /** Adds the options to a command. Those that it does not use are accepted but hidden. */
  public Arguments(
      CommandSpec command,
      List<OptionSpec> shared,
      Predicate<String> isUsed,
      Map<String, String> environment) {
    this.environment = environment;
    this.command = command;
    this.shared = shared;
    for (OptionSpec typed : shared) {
      // A command may give a flag a meaning of its own.
      if (command.findOption(typed.longestName()) != null) {
        continue;
      }
      OptionSpec text =
          OptionSpec.builder(typed.names())
              .type(typed.type() == boolean.class ? boolean.class : String.class)
              .paramLabel(typed.paramLabel())
              .description(typed.description())
              .hidden(!isUsed.test(typed.longestName()))
              .build();
      command.addOption(text);
      if (!text.hidden()) {
        usedByFlag.put(text.longestName(), text);
      }
    }
  }

  /**
   * Names what the user has stated to no effect: each unused flag or its variable, and each value
   * that a later value of the same flag has replaced.
   */
  public List<String> withoutEffect(Predicate<String> isUnused) {
    List<String> names = new ArrayList<>();
    for (OptionSpec option : command.options()) {
      String flag = option.longestName();
      Optional<OptionSpec> typed =
          shared.stream().filter(each -> each.longestName().equals(flag)).findFirst();
      List<String> texts = option.originalStringValues();
      if (!isUnused.test(flag)) {
        if (!typed.orElse(option).isMultiValue() && Set.copyOf(texts).size() > 1) {
          names.add("an earlier " + flag);
        }
      } else if (!texts.isEmpty() || Objects.equals(option.getValue(), true)) {
        names.add(flag);
      } else {
        typed
            .flatMap(Arguments::variableOf)
            .flatMap(variable -> Setting.of(flag, null, variable.value(), environment))
            .ifPresent(setting -> names.add(setting.origin()));
      }
    }
    return names;
  }

  public static List<OptionSpec> optionsOf(Object mixin) {
    return CommandSpec.forAnnotatedObjectLenient(mixin).options();
  }

  public static Optional<FromVariable> variableOf(OptionSpec option) {
    return Optional.ofNullable(
        ((AnnotatedElement) option.userObject()).getAnnotation(FromVariable.class));
  }

  /** Sets the mixin's fields, and returns it. A field with no converter is a {@link Setting}. */
  public <T> T into(T mixin) {
    for (OptionSpec option : optionsOf(mixin)) {
      if (option.type() == boolean.class) {
        OptionSpec given = usedByFlag.get(option.longestName());
        option.setValue(given != null && Objects.equals(given.getValue(), true));
      } else {
        setting(option).ifPresent(setting -> option.setValue(converted(option, setting)));
      }
    }
    return mixin;
  }

  /** Returns what the user has stated, by flag or variable, as words that need no variables. */
  public List<String> asWords(List<OptionSpec> options) {
    List<String> words = new ArrayList<>();
    for (OptionSpec option : options) {
      String flag = option.longestName();
      if (option.arity().max() > 0) {
        stated(option).ifPresent(setting -> words.add(flag + "=" + setting.text()));
      } else if (usedByFlag.containsKey(flag)
          && Objects.equals(usedByFlag.get(flag).getValue(), true)) {
        words.add(flag);
      }
    }
    return words;
  }

  public boolean isOnTheLine(String flag) {
    return usedByFlag.containsKey(flag) && !usedByFlag.get(flag).originalStringValues().isEmpty();
  }

  /** Returns the text that the command line gives that flag. */
  public Optional<Setting> given(String flag) {
    return Optional.ofNullable(usedByFlag.get(flag))
        .flatMap(option -> Setting.of(flag, option.<String>getValue()));
  }

  /** Returns the flag's last value (all of them for a list), the variable's, or the default. */
  public Optional<Setting> setting(OptionSpec option) {
    return stated(option)
        .or(
            () ->
                Setting.of(option.longestName(), option.defaultValue())
                    .filter(_ -> usedByFlag.containsKey(option.longestName())));
  }

  public Optional<Setting> stated(OptionSpec option) {
    String flag = option.longestName();
    OptionSpec given = usedByFlag.get(flag);
    if (given == null) {
      return Optional.empty();
    }
    List<String> texts = given.originalStringValues();
    return Setting.of(
            flag,
            texts.isEmpty()
                ? null
                : option.isMultiValue() ? String.join(",", texts) : texts.getLast())
        .or(
            () ->
                variableOf(option)
                    .flatMap(variable -> Setting.of(flag, null, variable.value(), environment)));
  }

  private static Object converted(OptionSpec option, Setting setting) {
    return option.converters().length > 0
            && option.converters()[0] instanceof Converter<?> converter
        ? converter.read(setting)
        : setting;
  }
}
