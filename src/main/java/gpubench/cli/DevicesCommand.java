package gpubench.cli;

import gpubench.child.task.Bench;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.Task;
import gpubench.device.DeviceInfo;
import gpubench.device.GpuHardware;
import gpubench.device.Lane;
import gpubench.system.OptionalParts;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "devices",
    description =
        "Lists the devices, libraries and compilers, and what to do about each that is missing.")
final class DevicesCommand extends BenchCommand {
  DevicesCommand(Terminal terminal) {
    super(terminal, "--binding --cuda-arch --json");
  }

  @Override
  public void run() {
    Survey survey;
    try (Bench bench = startBench()) {
      survey = bench.call(new TakeSurvey());
    }
    if (output().json) {
      terminal.print(Json.pretty(survey));
      return;
    }
    terminal.println("Devices");
    for (DeviceInfo device : survey.devices()) {
      terminal.println(
          String.format(
              "  %s, %s compute units, %s MiB, %s",
              device.summary(), device.computeUnits(), device.memoryMib(), device.architecture()));
      if (device.integrated()) {
        terminal.println("    integrated: part of the processor, and shares the host's memory");
      }
      if (device.compiler() != null) {
        terminal.println(
            String.format(
                "    compiler: %s, version %s, %s for %s",
                device.compiler().path(),
                device.compiler().version(),
                device.compiler().output(),
                device.compiler().target()));
      }
      device.notes().forEach(note -> terminal.println("    note: " + note));
    }
    survey
        .problems()
        .forEach((lane, problem) -> terminal.println("  " + lane + ": none: " + problem));
    if (survey.gpuHardware() != null
        && survey.devices().stream().noneMatch(device -> device.kind() == DeviceInfo.Kind.GPU)) {
      terminal.println(
          "  A GPU is present (" + survey.gpuHardware() + "), but no driver offers it.");
    }
    terminal.println("Libraries and compilers");
    survey
        .tools()
        .forEach(
            tool ->
                terminal.println(
                    "  " + tool.name() + (tool.found() ? ": " : ": missing: ") + tool.detail()));
  }

  /** What this machine offers. {@code problems} says why a lane has no device. */
  private record Survey(
      List<DeviceInfo> devices,
      Map<String, String> problems,
      List<Lane.Dependency> tools,
      @Nullable String gpuHardware) {}

  private record TakeSurvey() implements Task<Survey> {

    @Override
    public Survey run(DeviceContext context) {
      List<DeviceInfo> devices = new ArrayList<>();
      Map<String, String> problems = new TreeMap<>();
      List<Lane.Dependency> tools = new ArrayList<>();
      for (Lane.Name name : Lane.Name.values()) {
        Lane lane = context.lane(name);
        Lane.Listing listing = lane.listUnlessBroken(name);
        devices.addAll(listing.devices());
        if (listing.problem() != null) {
          problems.put(Text.word(name), listing.problem());
        }
        if (OptionalParts.whyLeftOut(Lane.driverOf(name)).isEmpty()) {
          tools.addAll(OptionalParts.call(Lane.driverOf(name), lane::tools));
        }
      }
      return new Survey(
          devices, problems, tools, GpuHardware.ofThisMachine().evidence().orElse(null));
    }
  }
}
