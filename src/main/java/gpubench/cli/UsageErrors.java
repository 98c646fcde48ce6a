package gpubench.cli;

import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Puts the parser's errors into the user's terms, with the word that was probably meant. */
final class UsageErrors {
  private UsageErrors() {}

  static BenchException of(ParameterException error) {
    if (error.getCause() instanceof BenchException refusal) {
      return refusal;
    }
    CommandSpec command = error.getCommandLine().getCommandSpec();
    String cause =
        switch (error) {
          case UnmatchedArgumentException e when !e.getUnmatched().isEmpty() ->
              unknown(e.getUnmatched().getFirst(), command);
          case OverwrittenOptionException e ->
              nameOf(e.getOverwritten()) + " is given twice. Keep only the one that you mean.";
          case MissingParameterException e when !e.getMissing().isEmpty() ->
              missing(e.getMissing(), command);
          default ->
              error.getArgSpec() == null
                  ? "these options do not go together."
                  : refused(error.getArgSpec(), Objects.toString(error.getValue(), ""));
        };
    return new BadInputException(
        Text.oneLine(cause) + " See '" + command.qualifiedName() + " --help'.");
  }

  private static String unknown(String word, CommandSpec command) {
    String name = word.split("=", 2)[0];
    Stream<OptionSpec> shown = command.options().stream().filter(option -> !option.hidden());
    // A word processor turns two hyphens into a dash.
    String asFlag = "--" + name.replaceFirst("^\\p{Pd}+", "");
    String guessedFlag = guess(asFlag, shown.map(OptionSpec::longestName));
    if (word.startsWith("-")) {
      return "there is no option " + name + "." + guessedFlag;
    }
    if (command.subcommands().isEmpty()) {
      return "'" + word + "' stands where an option should." + guessedFlag;
    }
    String guessedCommand = guess(word, command.subcommands().keySet().stream());
    String suggestion = guessedCommand.isEmpty() ? guessedFlag : guessedCommand;
    return "there is no command '" + word + "'." + suggestion;
  }

  private static String missing(List<ArgSpec> missing, CommandSpec command) {
    if (missing.getFirst() instanceof OptionSpec option) {
      return String.format("%1$s needs a value: %1$s %2$s.", nameOf(option), option.paramLabel());
    }
    List<String> labels = missing.stream().map(ArgSpec::paramLabel).toList();
    return command.name() + " needs " + String.join(" and ", labels) + ".";
  }

  private static String refused(ArgSpec argument, String value) {
    return nameOf(argument)
        + (argument.arity().max() == 0 ? " takes no value." : " cannot be '" + value + "'.");
  }

  static String nameOf(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }

  /** Suggests a name that starts with the word, or is at most one typo in three letters away. */
  private static String guess(String word, Stream<String> names) {
    String typed = word.toLowerCase(Locale.ROOT).replace('_', '-');
    int allowed = Math.max(1, typed.replaceFirst("^--", "").length() / 3);
    ToIntFunction<String> distance =
        name -> typed.length() > 4 && name.startsWith(typed) ? 1 : distance(typed, name);
    return names
        .filter(name -> distance.applyAsInt(name) <= allowed)
        .min(Comparator.comparingInt(distance))
        .map(name -> " Did you mean " + name + "?")
        .orElse("");
  }

  /** Returns the edit distance, in which swapping two neighbouring letters is one edit. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        cost[i][j] =
            i == 0 || j == 0
                ? i + j
                : Math.min(
                    Math.min(cost[i - 1][j], cost[i][j - 1]) + 1,
                    cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
