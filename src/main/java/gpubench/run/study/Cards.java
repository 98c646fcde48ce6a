package gpubench.run.study;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.run.Benchmark;
import gpubench.run.DeviceSession;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunPlan;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Finds the devices of a study. A pack with only one lane's kernels reaches them through that lane.
 */
final class Cards {
  private Cards() {}

  /**
   * Refuses packs that would run on different cards. No process is started for those returned.
   * {@code begunOn} has the cards of a study that is being resumed.
   */
  static Map<DeviceChoice, List<DeviceSession>> choose(
      Schedule schedule, List<StudyPlan.Card> begunOn, ChildStarter starter, Progress user) {
    Map<DeviceChoice, List<DeviceSession>> byChoice = new LinkedHashMap<>();
    Map<DeviceInfo, DeviceSession> byDevice = new HashMap<>();
    RunPlan first = schedule.entries.getFirst().sketch();
    try (Bench bench = Benchmark.startChild(first, starter, user)) {
      for (Schedule.Entry entry : schedule.entries) {
        List<DeviceSession> own =
            byChoice.computeIfAbsent(
                entry.sketch().devices(),
                choice ->
                    devices(bench, choice, begunOn).stream()
                        .map(
                            device ->
                                byDevice.computeIfAbsent(
                                    device,
                                    _ ->
                                        new DeviceSession(
                                            device,
                                            starter,
                                            log -> Benchmark.startChild(first, starter, log))))
                        .toList());
        List<DeviceSession> usual = byChoice.values().iterator().next();
        if (own.size() != usual.size()
            || !own.stream()
                .allMatch(
                    process ->
                        usual.stream()
                            .anyMatch(other -> other.device.isSameCardAs(process.device)))) {
          throw new BadInputException(
              "pack %s would run on %s, and pack %s on %s. Give --lane one that all the packs"
                  + " have.",
              first.pack().name(),
              usual.getFirst().device.summary(),
              entry.sketch().pack().name(),
              own.getFirst().device.summary());
        }
      }
    }
    return byChoice;
  }

  /** Without --device, a study stays on its device, even if another would be the default now. */
  private static List<DeviceInfo> devices(
      Bench bench, DeviceChoice choice, List<StudyPlan.Card> begunOn) {
    if (choice.leavesTheDeviceOpen() && !begunOn.isEmpty()) {
      DeviceChoice wholeLane = new DeviceChoice(choice.lane(), null, true);
      for (DeviceInfo device : bench.call(new ChooseDevices(wholeLane))) {
        if (begunOn.contains(StudyPlan.Card.of(device))) {
          return List.of(device);
        }
      }
    }
    return bench.call(new ChooseDevices(choice));
  }

  static List<StudyPlan.Card> of(Map<DeviceChoice, List<DeviceSession>> processes) {
    return processes.values().iterator().next().stream()
        .map(process -> StudyPlan.Card.of(process.device))
        .toList();
  }

  static String named(List<StudyPlan.Card> cards) {
    return cards.stream().map(Object::toString).collect(Collectors.joining(" and "));
  }
}
