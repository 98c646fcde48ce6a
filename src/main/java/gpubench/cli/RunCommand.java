package gpubench.cli;

import gpubench.BenchException;
import gpubench.run.Benchmark;
import gpubench.step.RunPlan;
import gpubench.text.Text;
import gpubench.upload.Destination;
import gpubench.upload.Upload;
import java.nio.file.Path;
import java.util.List;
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
    Benchmark benchmark = new Benchmark(plan, terminal);
    try {
      Shutdown.reportAfter(
          benchmark::run,
          () -> benchmark.interrupt().forEach(terminal::note),
          () -> {
            benchmark.summaries().forEach(terminal::note);
            if (command.output().json) {
              terminal.printDocuments(
                  benchmark.results().stream().map(run -> run.result().json()).toList(),
                  plan.devices().all());
            } else {
              benchmark.table().forEach(terminal::println);
            }
          });
    } finally {
      // A failed run goes home too, since its folder is all that will say why.
      destination.ifPresent(home -> upload(benchmark.folders(), home, terminal));
    }
  }

  /** Whatever fails is only a warning. */
  static void upload(List<Path> folders, Destination destination, Terminal terminal) {
    try {
      Upload.send(folders, destination, terminal)
          .forEach(failure -> terminal.note("warning: " + failure));
    } catch (RuntimeException e) {
      terminal.note(
          "warning: the upload failed: "
              + Text.withoutUrlSecrets(BenchException.from(e).getMessage()));
    }
  }
}
