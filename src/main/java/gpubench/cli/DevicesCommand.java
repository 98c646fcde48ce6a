package gpubench.cli;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.Survey;
import gpubench.child.task.DeviceTasks.TakeSurvey;
import gpubench.device.DeviceInfo;
import picocli.CommandLine.Command;

@Command(
    name = "devices",
    description =
        "Lists the devices, libraries and compilers, and what to do about each that is missing.")
final class DevicesCommand extends SharedOptionsCommand {
  DevicesCommand() {
    super("--binding --cuda-arch --json");
  }

  @Override
  void execute() {
    Survey survey;
    try (Bench bench = startBench(terminal)) {
      survey = bench.call(new TakeSurvey());
    }
    if (shared.json) {
      terminal.printJson(survey);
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
      var compiler = device.compiler();
      if (compiler != null) {
        terminal.println(
            String.format(
                "    compiler: %s, version %s, %s for %s",
                compiler.path(), compiler.version(), compiler.output(), compiler.target()));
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
    for (var tool : survey.tools()) {
      terminal.println("  " + tool.name() + (tool.found() ? ": " : ": missing: ") + tool.detail());
    }
  }
}
