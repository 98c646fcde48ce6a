package gpubench.run.study;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.run.Benchmark;
import gpubench.run.DeviceSession;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunPlan;
import gpubench.run.study.Schedule.ScheduledPoint;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The cards that a study runs on, each with its session. A pack that has kernels for only one lane
 * reaches the same cards through that lane, and so has sessions of its own.
 */
final class StudyDevices {
  final Schedule schedule;
  final HostClock clock;
  private final Map<DeviceChoice, List<DeviceSession>> byChoice = new LinkedHashMap<>();

  /**
   * Refuses packs that would run on different cards. {@code begunOn} has the cards of a study that
   * is being resumed.
   */
  StudyDevices(
      Schedule schedule, List<StudyPlan.Card> begunOn, ChildStarter starter, Progress user) {
    this.schedule = schedule;
    clock = starter.clock;
    RunPlan first = schedule.entries.getFirst().preview();
    Function<Progress, Bench> newBench = log -> Benchmark.startChild(first, starter, log);
    Map<DeviceInfo, DeviceSession> byDevice = new HashMap<>();
    try (Bench bench = newBench.apply(user)) {
      for (ScheduledPoint entry : schedule.entries) {
        DeviceChoice choice = entry.preview().devices();
        if (byChoice.containsKey(choice)) {
          continue;
        }
        List<DeviceSession> own = new ArrayList<>();
        for (DeviceInfo device : choose(bench, choice, begunOn)) {
          own.add(
              byDevice.computeIfAbsent(device, _ -> new DeviceSession(device, starter, newBench)));
        }
        byChoice.put(choice, own);
        if (own.size() != cards().size() || !own.stream().allMatch(this::isOnOneOfTheCards)) {
          throw new BadInputException(
              "pack %s would run on %s, and pack %s on %s. Give --lane one that all the packs"
                  + " have.",
              first.pack().name(),
              cards().getFirst().summary(),
              entry.preview().pack().name(),
              own.getFirst().device.summary());
        }
      }
    }
  }

  /** Returns the cards as the first pack's lane lists them. */
  List<DeviceInfo> cards() {
    return byChoice.values().iterator().next().stream().map(session -> session.device).toList();
  }

  /** Returns the cards as study.json keeps them. */
  List<StudyPlan.Card> storedCards() {
    return cards().stream().map(StudyPlan.Card::of).toList();
  }

  List<DeviceSession> sessionsFor(ScheduledPoint entry) {
    return requireNonNull(byChoice.get(entry.preview().devices()));
  }

  /** Ends the other sessions' children, which frees their datasets. */
  void closeAllBut(List<DeviceSession> kept) {
    for (List<DeviceSession> sessions : byChoice.values()) {
      sessions.stream().filter(session -> !kept.contains(session)).forEach(DeviceSession::close);
    }
  }

  private boolean isOnOneOfTheCards(DeviceSession session) {
    return cards().stream().anyMatch(card -> card.isSameCardAs(session.device));
  }

  /** Without --device, a study stays on its device, even if another would be the default now. */
  private static List<DeviceInfo> choose(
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
}
