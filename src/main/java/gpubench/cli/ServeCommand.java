package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.Tune;
import gpubench.child.task.TuningLimit;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.run.step.KernelPreparer;
import gpubench.run.step.TuningPlan;
import gpubench.serve.Serve;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.Reader;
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
    try (Bench bench = command.startBench()) {
      DeviceInfo device = command.open(bench, pack);
      PackHandle handle = bench.load(pack);
      Variant variant = tuning.honest().variant();
      bench.call(new BuildAndGate(handle, variant)).requirePassed(pack);
      if (tuning.honest().search()) {
        TuningLimit limit = tuning.limit(tuning.honestSeconds(device, pack));
        Tune tune = new Tune(handle, Role.HONEST, pack.datasetMib(), limit);
        variant = KernelPreparer.search(tune, bench, terminal).winner();
        terminal.note("tune: " + variant);
      }
      Serve.FirstPack first =
          new Serve.FirstPack(pack, command.packs().name.text(), handle, variant);
      Reader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      Serve serve = new Serve(bench, device, first, commands, terminal::print, terminal);
      command.nameUnusedOptions();
      terminal.hideActivity();
      serve.run(label.orElse(device.defaultLabel()));
    }
  }
}
