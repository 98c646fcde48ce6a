package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.Tune;
import gpubench.child.task.Tune.TuningLimit;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.run.step.KernelPreparer;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.serve.Serve;
import gpubench.text.Text;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(name = "serve", description = "A worker on standard input and output.")
final class ServeCommand extends SharedOptionsCommand {

  ServeCommand() {
    super(TO_LOAD_A_PACK + " --dataset-mib --label --quick --tune-seconds");
  }

  @Override
  void readOptions() {
    super.readOptions();
    requireOneDevice();
    ignoreIf(!options.tuning().honest().search(), "--quick", "--tune-seconds");
  }

  @Override
  void execute() {
    Pack pack = loadPack();
    Integer mib = options.datasetMib();
    if (mib != null && mib != pack.sizeMib()) {
      throw Text.invalid(
          "--dataset-mib",
          mib.toString(),
          "left out, since a worker hashes at its pack's own size. Change that size with --set");
    }
    TuningPlan tuning = options.tuning();
    try (Bench bench = startBench(terminal)) {
      DeviceInfo device = open(bench, pack);
      PackHandle handle = bench.load(pack);
      Variant variant = tuning.honest().variant();
      bench.call(new BuildAndGate(handle, variant)).requirePassed(pack);
      if (tuning.honest().search()) {
        TuningLimit limit = tuning.limit(tuning.honestSeconds(device, pack));
        Tune tune = new Tune(handle, Role.HONEST, pack.sizeMib(), limit);
        variant = KernelPreparer.search(tune, bench, terminal).winner();
        terminal.note("tune: " + variant);
      }
      Serve.FirstPack first = new Serve.FirstPack(pack, shared.pack, handle, variant);
      Reader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      Serve serve = new Serve(bench, device, first, commands, terminal::print, terminal);
      nameUnusedOptions();
      terminal.hideActivity();
      serve.run(Objects.requireNonNullElse(options.label(), device.defaultLabel()));
    }
  }
}
