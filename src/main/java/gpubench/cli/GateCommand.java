package gpubench.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Json;
import gpubench.bench.Bench;
import gpubench.bench.GateResult;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import picocli.CommandLine.Command;

@Command(
    name = "gate",
    description = "Checks one pack's vectors on the device, and writes no files.")
final class GateCommand extends BenchCommand {
  GateCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public void run() {
    Pack pack = options.pack();
    try (Bench bench = startBench()) {
      DeviceInfo device = bench.open();
      terminal.note("device: " + device.summary());
      bench.build(pack, Pack.Unit.FILL);
      bench.build(pack, Pack.Unit.HONEST);
      GateResult gate = bench.gate(pack, Pack.Unit.HONEST);
      if (options.json()) {
        terminal.print(Json.pretty(document(device, pack, gate)));
      } else {
        gate.lines().forEach(terminal::println);
      }
      gate.requirePassed(pack);
    }
  }

  private static ObjectNode document(DeviceInfo device, Pack pack, GateResult gate) {
    ObjectNode json = Json.object().put("status", gate.ok() ? "complete" : "gate-failed");
    json.set("device", Json.tree(device));
    json.putObject("pack").put("name", pack.name()).put("sha256", pack.sha256());
    return json.set("gate", Json.tree(gate));
  }
}
