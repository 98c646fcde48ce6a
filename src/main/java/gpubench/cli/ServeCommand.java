package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.bench.Bench;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.serve.Serve;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.Reader;
import picocli.CommandLine.Command;

@Command(name = "serve", description = "A worker on standard input and output.")
final class ServeCommand extends BenchCommand {
  ServeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public void run() {
    serve(this);
  }

  static void serve(BenchCommand command) {
    Pack pack = command.options.pack();
    try (Bench bench = command.startBench()) {
      DeviceInfo device = command.open(bench, pack);
      bench.buildWithFill(pack, Pack.Unit.HONEST, command.options.tuning().honest().variant());
      Reader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      Serve.run(
              bench,
              device,
              command.options.label().orElse(device.defaultLabel()),
              pack,
              commands,
              command.terminal::println)
          .requirePassed(pack);
    }
  }
}
