package gpubench.cli;

import gpubench.Failure;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.report.Report;
import gpubench.result.Answer;
import gpubench.result.MemoryMap;
import gpubench.run.MeasuringProcess;
import gpubench.run.MemoryRun;
import gpubench.run.ResultsFile;
import gpubench.step.MapMemory;
import gpubench.step.Sizes;
import gpubench.system.Folders;
import gpubench.task.Bench;
import gpubench.task.ChooseDevices;
import gpubench.text.Json;
import gpubench.text.Markdown;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "memory",
    description =
        "Random reads of 4 to 1024 bytes at each size of the sweep, with no hash: their rate and"
            + " latency.")
final class MemoryCommand extends BenchCommand {
  private volatile MemoryRun.@Nullable Result latest;

  MemoryCommand(Terminal terminal) {
    super(terminal, "--lane --device --binding --cuda-arch --sweep --quick --json --out");
  }

  @Override
  public void run() {
    Optional<Setting> sweep = arguments().given("--sweep");
    Sizes sizes = sweep.map(new Sizes.Reader()::read).orElse(Sizes.OF_A_DATASET);
    if (sizes.usualCount() == 0) {
      throw sweep.orElseThrow().invalid("auto, or sizes in MiB between commas");
    }
    sizes.question().ifPresent(question -> terminal.note("warning: " + question));
    DeviceChoice choice = DeviceOptions.single(devices().any());
    new ResultsFile(output().out).requireWritable();
    try (Bench bench = startBench()) {
      DeviceInfo device = bench.call(new ChooseDevices(choice)).getFirst();
      device.announce(terminal);
      MapMemory task = MapMemory.of(sizes, device, tuning().quick());
      int points = task.sizes().size() * MemoryMap.WIDTHS.size();
      terminal.note(
          "memory: "
              + points
              + " points, about "
              + Text.duration(Math.round(points * MapMemory.SECONDS_FOR_A_POINT)));
      Shutdown.reportAfter(
          () ->
              MemoryRun.measure(
                  new MeasuringProcess(device, _ -> bench, terminal),
                  task,
                  terminal,
                  result -> latest = result),
          () -> {},
          () -> Optional.ofNullable(latest).ifPresent(this::report));
    }
  }

  private void report(MemoryRun.Result result) {
    Answer answer = new MemoryMap(result.points()).answer();
    result.warnings().forEach(warning -> terminal.note("warning: " + warning));
    if (output().json) {
      terminal.print(Json.pretty(result));
    } else {
      answer
          .tables()
          .forEach(table -> terminal.println(String.join("\n", Markdown.table(table)) + "\n"));
      terminal.println(answer.sentence());
    }
    try {
      Path folder = Folders.createNew(output().out, "memory-" + Text.stamp(Instant.now()));
      Files.writeString(folder.resolve("memory.json"), Json.pretty(result));
      Files.writeString(
          folder.resolve(Report.FILE),
          Report.ofMemory(result.device().title(), answer, result.warnings()));
      terminal.note("Plots: " + folder.resolve(Report.FILE));
    } catch (IOException e) {
      throw Failure.STOPPED.error("cannot write to " + output().out, e, "Keep the figures above.");
    }
  }
}
