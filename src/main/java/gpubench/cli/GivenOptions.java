package gpubench.cli;

import gpubench.text.Setting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Knows which options the user gave to a command, as flags or as environment variables, and which
 * of them the command does not use. Options are named by their flags, such as "--minutes".
 */
final class GivenOptions {
  private static final Map<String, String> VARIABLE_BY_FLAG =
      Map.of(
          "--pack", "PACK",
          "--pack2", "PACK2",
          "--minutes", "MINUTES",
          "--iter", "ITER",
          "--label", "LABEL",
          "--cuda-arch", "CUDA_ARCH");

  private final CommandSpec command;
  private final Map<String, String> environment;
  private final Set<String> ignored = new HashSet<>();

  GivenOptions(CommandSpec command, Map<String, String> environment) {
    this.command = command;
    this.environment = environment;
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
    for (OptionSpec option : command.options()) {
      Optional<Setting> variable = variable(option.longestName());
      if (variable.isPresent() && !isIgnored(option.longestName())) {
        option.setValue(
            option.converters().length > 0
                ? ((Converters.Converter<?>) option.converters()[0]).reader.apply(variable.get())
                : variable.get().text());
      }
    }
  }

  /** Whether the command line has any of these flags. */
  boolean isOnTheLine(String... flags) {
    return Stream.of(flags).anyMatch(command.commandLine().getParseResult()::hasMatchedOption);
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
    OptionSpec option = command.findOption(flag);
    if (option.arity().max() == 0) {
      return Objects.equals(option.getValue(), true) ? List.of(flag) : List.of();
    }
    List<String> values =
        variable(flag).map(value -> List.of(value.text())).orElse(option.originalStringValues());
    return values.stream().map(value -> flag + "=" + value).toList();
  }

  /** Names each flag and variable that was given but ignored. */
  List<String> unused() {
    return command.options().stream()
        .map(OptionSpec::longestName)
        .filter(flag -> isIgnored(flag) && !arguments(flag).isEmpty())
        .map(this::origin)
        .toList();
  }

  static void noteUnused(List<String> names, Terminal terminal) {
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
