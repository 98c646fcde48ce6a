package gpubench.cli;

import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.run.Benchmark;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunPlan;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description = "The whole benchmark: writes a run folder and adds a row to results.md.")
final class RunCommand extends BenchCommand {
  RunCommand(Terminal terminal) {
    super(terminal, "");
  }

  @Override
  public void run() {
    run(this);
  }

  static void run(BenchCommand command) {
    Terminal terminal = command.terminal;
    RunPlan plan = RunOptions.plan(command.arguments());
    Optional<Destination> destination = command.upload.afterARun();
    Benchmark benchmark = new Benchmark(plan, ChildStarter.JVMS, terminal);
    Upload.after(
        () ->
            Shutdown.reportAfter(
                benchmark::run,
                () -> benchmark.interrupt().forEach(terminal::note),
                () -> print(benchmark, plan, command)),
        benchmark::folders,
        destination,
        terminal);
  }

  private static void print(Benchmark benchmark, RunPlan plan, BenchCommand command) {
    Terminal terminal = command.terminal;
    benchmark.summaries().forEach(terminal::note);
    if (command.output().json) {
      terminal.printDocuments(
          benchmark.results().stream().map(run -> run.result().json()).toList(),
          plan.devices().all());
    } else {
      benchmark.table().forEach(terminal::println);
    }
  }
}
