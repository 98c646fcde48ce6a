package gpubench.cli;

import gpubench.run.Benchmark;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunPlan;
import gpubench.text.Layout;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description = "The whole benchmark: writes a run folder and adds a row to results.md.")
class RunCommand extends SharedOptionsCommand {
  @Override
  void execute() {
    RunPlan plan = options.planFor(loadPack());

    Benchmark benchmark = new Benchmark(plan, ChildStarter.JVMS, terminal);
    measureAndUpload(
        benchmark::run,
        () -> benchmark.interrupt().forEach(terminal::note),
        () -> print(benchmark, plan),
        benchmark::folders);
  }

  private void print(Benchmark benchmark, RunPlan plan) {
    benchmark
        .results()
        .forEach(run -> ignoreCudaArchOn(run.result().device(), plan.later().compileTimes()));
    if (terminal.printsToAScreen() && !shared.json) {
      // The row is too wide for a screen, and results.md has it.
      benchmark.summaries().stream().map(Layout::wrapped).forEach(terminal::println);
      return;
    }
    benchmark.summaries().forEach(terminal::note);
    if (shared.json) {
      terminal.printDocuments(
          benchmark.results().stream().map(run -> run.result().json()).toList(),
          plan.devices().asksForSeveral());
    } else {
      benchmark.table().forEach(terminal::println);
    }
  }
}
