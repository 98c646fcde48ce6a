package gpubench.cli;

import gpubench.results.compare.Comparison;
import gpubench.results.stored.Runs;
import gpubench.system.error.BadInputException;
import gpubench.system.error.RegressionException;
import gpubench.text.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compare",
    sortOptions = false,
    description = "What changed between two runs. The status is 4 if the new one is slower.")
final class CompareCommand implements Runnable {
  @CommandLine.Parameters(
      paramLabel = "BASE NEW",
      arity = "2",
      hideParamSyntax = true,
      description = "Two runs, each as its folder, result.json or zip.")
  private List<Path> paths = new ArrayList<>();

  @Mixin private final CompareOptions options = new CompareOptions();

  @Option(names = "--json", description = "Prints one JSON document.")
  private boolean json;

  private final Terminal terminal;

  CompareCommand(Terminal terminal) {
    this.terminal = terminal;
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
      terminal.print(Json.pretty(comparison.json()));
    } else {
      comparison.lines().forEach(terminal::println);
    }
    if (!comparison.regressions().isEmpty()) {
      throw new RegressionException(
          "the new run is slower: "
              + String.join(", ", comparison.regressions())
              + "."
              + comparison.cause().map(" "::concat).orElse(""));
    }
  }
}
