package gpubench.cli;

import gpubench.text.Setting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * What every command has: the terminal, the environment, and its options. It tracks which options
 * the user gave, as flags or as environment variables, and which of them the command does not use.
 * Options are named by their flags, such as "--minutes".
 */
@SuppressWarnings("NullAway.Init") // parser() sets the fields.
abstract class BaseCommand implements Runnable {
  private static final Map<String, String> VARIABLE_BY_FLAG =
      Map.of(
          "--pack", "PACK",
          "--pack2", "PACK2",
          "--minutes", "MINUTES",
          "--iter", "ITER",
          "--label", "LABEL",
          "--cuda-arch", "CUDA_ARCH");

  Terminal terminal;
  Map<String, String> environment;
  CommandSpec spec;

  private final Set<String> ignored = new HashSet<>();

  /** Readies the command for one command line, and returns the parser that fills its fields. */
  CommandLine parser(Terminal terminal, Map<String, String> environment) {
    CommandLine line = new CommandLine(this);
    this.terminal = terminal;
    this.environment = environment;
    spec = line.getCommandSpec();
    // picocli does not tell a converter its option, so each option is added anew with its own.
    for (ArgSpec declared : List.copyOf(spec.args())) {
      spec.remove(declared);
      add(declared);
    }
    return line;
  }

  /** Adds an option or a positional parameter, whose text {@link OptionValues} will read. */
  void add(ArgSpec argument) {
    String name = UsageErrors.nameOf(argument);
    ITypeConverter<?> converter =
        text -> OptionValues.read(spec.name(), argument, new Setting(name, text));
    if (argument instanceof PositionalParamSpec parameter) {
      spec.add(parameter.toBuilder().converters(converter).build());
    } else if (argument instanceof OptionSpec option) {
      spec.add(
          option.arity().max() == 0 ? option : option.toBuilder().converters(converter).build());
    }
  }

  /** Records that these options cannot change the command's answer. */
  void ignore(String... flags) {
    ignored.addAll(List.of(flags));
  }

  void ignoreIf(boolean condition, String... flags) {
    if (condition) {
      ignore(flags);
    }
  }

  /** Records that the command does not use the variables, though it may use their flags. */
  void ignoreVariables() {
    VARIABLE_BY_FLAG.keySet().stream().filter(flag -> !isOnTheLine(flag)).forEach(this::ignore);
  }

  boolean isIgnored(String flag) {
    return ignored.contains(flag);
  }

  /**
   * Gives each option whose flag is absent the value of its variable. The variable of an ignored
   * option is not read, since it may have been set for another program.
   */
  void readVariables() {
    for (OptionSpec option : spec.options()) {
      Optional<Setting> variable = variable(option.longestName());
      if (variable.isPresent() && !isIgnored(option.longestName())) {
        option.setValue(OptionValues.read(spec.name(), option, variable.get()));
      }
    }
  }

  /** Whether the command line has any of these flags. */
  boolean isOnTheLine(String... flags) {
    return Stream.of(flags).anyMatch(spec.commandLine().getParseResult()::hasMatchedOption);
  }

  /** Returns how an error names the option: by its flag, or by the variable that gave its value. */
  String origin(String flag) {
    return variable(flag).map(Setting::origin).orElse(flag);
  }

  /**
   * Returns what the user gave for an option, as arguments that need no variable, such as
   * "--minutes=2". This is how options travel to a fleet's hosts, and how a study stores them.
   */
  List<String> arguments(String flag) {
    OptionSpec option = spec.findOption(flag);
    if (option.arity().max() == 0) {
      return Objects.equals(option.getValue(), true) ? List.of(flag) : List.of();
    }
    List<String> values =
        variable(flag).map(value -> List.of(value.text())).orElse(option.originalStringValues());
    return values.stream().map(value -> flag + "=" + value).toList();
  }

  /** Names each flag and variable that was given but ignored. */
  List<String> unused() {
    return spec.options().stream()
        .map(OptionSpec::longestName)
        .filter(flag -> isIgnored(flag) && !arguments(flag).isEmpty())
        .map(this::origin)
        .toList();
  }

  void noteUnused(List<String> names) {
    if (!names.isEmpty()) {
      terminal.note("note: not used by this command: " + String.join(", ", names) + ".");
    }
  }

  /** Returns the option's variable if it is set, and if no flag overrides it. */
  private Optional<Setting> variable(String flag) {
    String name = VARIABLE_BY_FLAG.get(flag);
    return name == null || isOnTheLine(flag)
        ? Optional.empty()
        : Setting.ofVariable(name, environment);
  }
}
