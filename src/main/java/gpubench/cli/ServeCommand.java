package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.task.Bench;
import gpubench.child.task.BuildAndGate;
import gpubench.child.task.Tune;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.run.step.TuningPlan;
import gpubench.serve.Serve;
import gpubench.serve.WorkerProcess;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(name = "serve", description = "A worker on standard input and output.")
final class ServeCommand extends BenchCommand {
  private static final String USED = TO_LOAD_A_PACK + " --quick --label";

  ServeCommand(Terminal terminal) {
    super(terminal, USED);
  }

  @Override
  public void run() {
    serve(this);
  }

  static void serve(BenchCommand command) {

    Terminal terminal = command.terminal;
    command.ignoreAllBut(USED);
    Pack pack = command.packs().pack();
    TuningPlan tuning = command.tuning();
    Optional<String> label = command.output().label;
    Bench bench = command.startBench();
    try (bench;
        WorkerProcess process = start(command, bench, pack, tuning)) {
      process.warmUp();
      command.nameUnusedOptions();
      terminal.hideActivity();
      Serve.run(
          process,
          command.packs().name.text(),
          label.orElse(process.device().defaultLabel()),
          new BufferedReader(new InputStreamReader(System.in, UTF_8)),
          terminal::print,
          terminal);
    }
  }

  private static WorkerProcess start(
      BenchCommand command, Bench bench, Pack pack, TuningPlan tuning) {
    DeviceInfo device = command.open(bench, pack);
    Variant variant = tuning.honest().variant();
    bench.call(new BuildAndGate(pack, variant)).requirePassed(pack);
    if (tuning.honest().search()) {
      Tune tune =
          new Tune(
              pack,
              Role.HONEST,
              pack.datasetMib(),
              tuning.limit(tuning.honestSeconds(device, pack)));
      variant = tune.searchOn(bench, command.terminal).winner();
      command.terminal.note("tune: " + variant);
    }
    return new WorkerProcess(bench, device, pack, variant, command::startBench);
  }
}
