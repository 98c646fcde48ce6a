package gpubench.cli;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.results.compare.Comparison;
import gpubench.results.compare.GuardResult;
import gpubench.run.DeviceSession;
import gpubench.run.Guard;
import gpubench.run.process.ChildStarter;
import gpubench.text.Setting;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "guard",
    description =
        "Says whether a changed kernel is still right and whether it is slower, as a table for a"
            + " pull request.")
final class GuardCommand extends SharedOptionsCommand {
  private static final List<String> PASSED_TO_HASH =
      List.of(
          "--set",
          "--dataset-mib",
          "--lane",
          "--device",
          "--binding",
          "--cuda-arch",
          "--shape",
          "--tune");

  @Parameters(index = "0", paramLabel = "OLD", description = "The pack as it was.")
  private String old = "";

  @Parameters(
      index = "1",
      paramLabel = "NEW",
      description = "The same hash's pack after the change.")
  private String changed = "";

  @Option(
      names = "--threshold",
      paramLabel = "PERCENT",
      description = "How much slower NEW may be (3).")
  private double threshold = Comparison.Rules.DEFAULT.threshold();

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The most time for comparing and timing, after the compiles and gates (60).")
  private double seconds = 60;

  GuardCommand() {
    super(String.join(" ", PASSED_TO_HASH) + " --json");
  }

  @Override
  void readOptions() {
    super.readOptions();
    requireOneDevice();
    ignoreIf(options.tuning().honest().search(), "--tune");
  }

  @Override
  void execute() {
    Guard.Candidate before = candidate("OLD", old);
    Guard.Candidate after = candidate("NEW", changed);
    options.datasetMibFor(before.pack());
    Guard.Plan plan =
        new Guard.Plan(
            before,
            after,
            options.tuning().honest().variant(),
            options.datasetMibFor(after.pack()),
            threshold,
            seconds);
    GuardResult result;
    // The table has the compile times, so no compile may come from a cache.
    try (Bench bench =
        ChildStarter.JVMS.start(options.target(), ChildStarter.Caches.OFF, terminal)) {
      DeviceChoice choice = options.devicesFor(after.pack());
      choice = choice.lane() == null ? options.devicesFor(before.pack()) : choice;
      DeviceInfo device = bench.call(new ChooseDevices(choice)).getFirst();
      before.pack().requireKernelsFor(device.lane());
      device.announce(terminal);
      result =
          new Guard(plan, new DeviceSession(device, ChildStarter.JVMS, _ -> bench), terminal).run();
    }
    if (shared.json) {
      terminal.printJson(result);
    } else {
      result.lines().forEach(terminal::println);
    }
    result.requireOk();
  }

  private Guard.Candidate candidate(String role, String name) {
    List<String> hashOptions = new ArrayList<>(List.of("--pack=" + name));
    PASSED_TO_HASH.stream()
        .filter(flag -> !isIgnored(flag))
        .map(this::arguments)
        .forEach(hashOptions::addAll);
    return new Guard.Candidate(load(new Setting(role, name)).showingEveryLog(), hashOptions);
  }
}
