package gpubench.cli;

import gpubench.bench.Bench;
import gpubench.device.DeviceInfo;
import gpubench.text.Json;
import picocli.CommandLine.Command;

@Command(
    name = "devices",
    description =
        "Lists the devices, libraries and compilers, and what to do about each that is missing.")
final class DevicesCommand extends BenchCommand {
  DevicesCommand(Terminal terminal) {
    super(terminal, "--binding", "--cuda-arch", "--json");
  }

  @Override
  public void run() {
    Bench.Survey survey;
    try (Bench bench = startBench()) {
      survey = bench.survey();
    }
    if (options.json()) {
      terminal.print(Json.pretty(survey));
      return;
    }
    terminal.println("Devices");
    for (DeviceInfo device : survey.devices()) {
      terminal.println(
          "  "
              + device.summary()
              + ", "
              + device.computeUnits()
              + " compute units, "
              + device.memoryMib()
              + " MiB, "
              + device.architecture());
      if (device.compiler() != null) {
        terminal.println(
            "    compiler: "
                + device.compiler().path()
                + ", version "
                + device.compiler().version()
                + ", "
                + device.compiler().output()
                + " for "
                + device.compiler().target());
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
}
