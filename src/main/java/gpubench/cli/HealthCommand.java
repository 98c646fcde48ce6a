package gpubench.cli;

import gpubench.child.Bench;
import gpubench.device.DeviceInfo;
import gpubench.results.health.Health;
import gpubench.results.stored.FolderWriter;
import gpubench.run.DeviceGroup;
import gpubench.run.DeviceSession;
import gpubench.run.HealthRun;
import gpubench.run.process.ChildStarter;
import gpubench.system.Progress;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "health",
    description =
        "Says in about a minute whether a card is healthy, degraded or faulty. It tests the memory,"
            + " hashes under load, and reads the driver's records.")
final class HealthCommand extends SharedOptionsCommand {
  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Length of the sustained load, in seconds or such as 5m (40).")
  double loadSeconds = 40;

  HealthCommand() {
    super("--lane --device --binding --cuda-arch --json --label --out --upload-url");
  }

  @Override
  void execute() {
    FolderWriter.requireUsableOut(options.out());
    DeviceGroup<HealthRun> runs =
        DeviceGroup.of(options.devices(), terminal, this::startBench, this::runOn);
    measureAndUpload(
        () -> {
          runs.sideBySide(run -> run.check(loadSeconds));
          Health.requireHealthy(resultsOf(runs), runs::requireSuccess);
        },
        () -> runs.all().forEach(run -> run.interrupt().ifPresent(terminal::note)),
        () -> print(runs),
        () -> runs.all().stream().flatMap(run -> run.path().stream()).toList());
  }

  private HealthRun runOn(DeviceInfo device, Progress progress, Supplier<Bench> bench) {
    ignoreCudaArchOn(device);
    DeviceSession session = new DeviceSession(device, ChildStarter.JVMS, _ -> bench.get());
    return new HealthRun(
        session, options.target(), options.labelOf(device), options.out(), progress);
  }

  private void print(DeviceGroup<HealthRun> runs) {
    List<Health> results = resultsOf(runs);
    boolean several = options.devices().asksForSeveral();
    if (shared.json) {
      terminal.printJson(several ? results : results.getFirst());
    } else {
      for (Health health : results) {
        terminal.println(several ? "\n" + health.device().summary() + "\n" : "");
        health.lines().forEach(terminal::println);
      }
    }
    runs.all().forEach(run -> run.path().ifPresent(folder -> terminal.note("Saved: " + folder)));
  }

  private static List<Health> resultsOf(DeviceGroup<HealthRun> runs) {
    return runs.all().stream().map(HealthRun::result).toList();
  }
}
