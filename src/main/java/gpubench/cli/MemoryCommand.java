package gpubench.cli;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.device.DeviceInfo;
import gpubench.results.Answer;
import gpubench.results.MemoryMap;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderWriter;
import gpubench.run.DeviceSession;
import gpubench.run.MemoryRun;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.MemorySweep;
import gpubench.run.step.SweepSizes;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(
    name = "memory",
    description =
        "Random reads of 4 to 1024 bytes at each size of the sweep, with no hash: their rate and"
            + " latency.")
final class MemoryCommand extends SharedOptionsCommand {
  MemoryCommand() {
    super("--lane --device --binding --cuda-arch --sweep --quick --json --out --upload-url");
  }

  @Override
  void readOptions() {
    super.readOptions();
    requireOneDevice();
    if (SweepSizes.NONE.equals(options.later().sweep())) {
      throw Text.invalid("--sweep", "none", "auto, or sizes in MiB between commas");
    }
  }

  @Override
  void execute() {
    SweepSizes sizes = Objects.requireNonNullElse(options.later().sweep(), SweepSizes.OF_A_DATASET);

    FolderWriter.requireUsableOut(options.out());
    try (Bench bench = startBench(terminal)) {
      DeviceInfo device = bench.call(new ChooseDevices(options.devices())).getFirst();
      device.announce(terminal);
      ignoreCudaArchOn(device);
      MemorySweep task = MemorySweep.of(sizes, device, options.tuning().quick());
      int points = task.sizes().size() * MemoryMap.WIDTHS.size();
      String duration = Text.duration(Math.round(points * MemorySweep.SECONDS_FOR_A_POINT));
      terminal.note("memory: " + points + " points, about " + duration);
      MemoryRun run =
          new MemoryRun(
              new DeviceSession(device, ChildStarter.JVMS, _ -> bench), options.out(), terminal);
      measureAndUpload(
          () -> run.measure(task),
          () -> run.interrupt().ifPresent(terminal::note),
          () -> run.path().ifPresent(folder -> print(run.result(), folder)),
          () -> run.path().stream().toList());
    }
  }

  private void print(MemoryMapFile result, Path folder) {
    Answer answer = result.map().answer();
    result.warnings().forEach(terminal::warn);
    if (shared.json) {
      terminal.printJson(result);
    } else {
      answer
          .tables()
          .forEach(table -> terminal.println(String.join("\n", Markdown.table(table)) + "\n"));
      terminal.println(answer.sentence());
    }
    terminal.note("Plots: " + folder.resolve(Report.FILE));
  }
}
