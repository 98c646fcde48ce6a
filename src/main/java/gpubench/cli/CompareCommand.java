package gpubench.cli;

import gpubench.results.compare.Comparison;
import gpubench.results.stored.Runs;
import gpubench.system.error.BadInputException;
import gpubench.system.error.RegressionException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    sortOptions = false,
    description = "What changed between two runs. The status is 4 if the new one is slower.")
final class CompareCommand extends BaseCommand {
  @Parameters(
      paramLabel = "BASE NEW",
      arity = "2",
      hideParamSyntax = true,
      description = "Two runs, each as its folder, result.json or zip.")
  private List<Path> paths = new ArrayList<>();

  @Mixin private final RegressionOptions options = new RegressionOptions();

  @Option(names = "--json", description = "Prints one JSON document.")
  private boolean json;

  /** The options that decide what counts as a regression. A fleet's --baseline has them too. */
  static final class RegressionOptions {
    @Option(
        names = "--threshold",
        paramLabel = "PERCENT",
        description = "How much lower a rate must be to count as slower (3).")
    private double threshold = Comparison.Rules.DEFAULT.threshold();

    @Option(names = "--guard-compile", description = "A slower compile counts as a regression too.")
    private boolean guardsCompiles;

    Comparison.Rules rules() {
      return new Comparison.Rules(threshold, guardsCompiles);
    }
  }

  @Override
  public void run() {
    if (paths.size() != 2) {
      throw new BadInputException(
          "compare takes two runs, not " + paths.size() + ". For more, use 'gpubench report'.");
    }
    Comparison comparison =
        new Comparison(
            Runs.loadOne(paths.getFirst()), Runs.loadOne(paths.getLast()), options.rules());
    if (json) {
      terminal.printJson(comparison.json());
    } else {
      comparison.lines().forEach(terminal::println);
    }
    if (!comparison.regressions().isEmpty()) {
      throw new RegressionException(
          "the new run is slower: %s.%s",
          String.join(", ", comparison.regressions()),
          comparison.cause().map(" "::concat).orElse(""));
    }
  }
}
