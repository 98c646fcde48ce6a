package gpubench.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.BenchException;
import gpubench.Json;
import gpubench.Progress;
import gpubench.bench.Bench;
import gpubench.bench.GateResult;
import gpubench.child.ChildBench;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.run.DeviceGroup;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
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
    DeviceChoice choice = options.devices(pack);
    Variant variant = options.tuning().honest().variant();
    DeviceGroup<Check> checks =
        DeviceGroup.of(
            choice,
            terminal,
            progress -> ChildBench.start(options.target(), ChildBench.Caches.ON, progress),
            (device, progress, bench) -> new Check(pack, variant, device, progress, bench));
    checks.sideBySide(Check::run);
    if (options.json()) {
      terminal.printDocuments(checks.all().stream().map(Check::document).toList(), choice.all());
    } else {
      checks.all().forEach(check -> check.print(choice.all()));
    }
    checks.requireSuccess();
  }

  /** The gate on one device. */
  private final class Check {
    private final Pack pack;
    private final DeviceInfo device;
    private final Variant variant;
    private final Progress progress;
    private final Supplier<Bench> starter;
    private @Nullable GateResult gate;
    private @Nullable String error;

    Check(
        Pack pack, Variant variant, DeviceInfo device, Progress progress, Supplier<Bench> starter) {
      this.variant = variant;
      this.starter = starter;
      this.pack = pack;
      this.device = device;
      this.progress = progress;
    }

    void run() {
      try (Bench bench = starter.get()) {
        bench.open(device);
        device.announce(progress);
        bench.startReference(pack);
        bench.buildWithFill(pack, Pack.Unit.HONEST, variant);
        gate = bench.gate(pack, Pack.Unit.HONEST);
        gate.requirePassed(pack);
      } catch (BenchException e) {
        error = e.getMessage();
        throw e;
      }
    }

    void print(boolean headed) {
      if (gate == null) {
        return;
      }
      if (headed) {
        terminal.println("device: " + device.summary());
      }
      gate.lines().forEach(terminal::println);
    }

    ObjectNode document() {
      ObjectNode json =
          Json.object()
              .put("status", gate == null ? "failed" : gate.ok() ? "complete" : "gate-failed");
      if (error != null) {
        json.put("error", error);
      }
      json.set("device", Json.tree(device));
      json.putObject("pack").put("name", pack.name()).put("sha256", pack.sha256());
      return json.set(
          "gate",
          gate == null ? Json.object().put("skipped", "the gate could not run") : Json.tree(gate));
    }
  }
}
