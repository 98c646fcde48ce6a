package gpubench.cli;

import gpubench.run.Runner;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description = "The whole benchmark: writes a run folder and adds a row to results.md.")
final class RunCommand extends BenchCommand {
  RunCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public void run() {
    run(options, terminal);
  }

  static void run(Options options, Terminal terminal) {
    Runner runner = new Runner(options.runPlan(), terminal);
    try {
      List<String> table = runner.run();
      if (!options.json()) {
        table.forEach(terminal::println);
      }
    } finally {
      if (options.json()) {
        runner.json().ifPresent(terminal::print);
      }
    }
  }
}
