package gpubench.cli;

import gpubench.run.Benchmark;
import gpubench.run.RunPlan;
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
    RunPlan plan = options.runPlan();
    Benchmark benchmark = new Benchmark(plan, terminal);
    Shutdown.reportAfter(
        benchmark::run,
        () -> benchmark.interrupt().forEach(terminal::note),
        () -> {
          if (options.json()) {
            terminal.printDocuments(benchmark.results(), plan.devices().all());
          } else {
            benchmark.table().forEach(terminal::println);
          }
        });
  }
}
