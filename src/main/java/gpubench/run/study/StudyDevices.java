package gpubench.run.study;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.device.CompilerName;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Variant;
import gpubench.run.Benchmark;
import gpubench.run.DeviceSession;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunPlan;
import gpubench.run.study.Schedule.ScheduledPoint;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The cards that a study runs on, each with its session. A pack that has kernels for only one lane
 * reaches the same cards through that lane, and so has sessions of its own. So has a point with a
 * compiler of its own.
 */
final class StudyDevices {
  final Schedule schedule;
  final HostClock clock;
  private final Map<List<Object>, List<DeviceSession>> byChoice = new LinkedHashMap<>();

  /**
   * Refuses packs that would run on different cards. {@code begunOn} has the cards of a study that
   * is being resumed.
   */
  StudyDevices(
      Schedule schedule, List<StudyPlan.Card> begunOn, ChildStarter starter, Progress user) {
    this.schedule = schedule;
    clock = starter.clock;
    Map<List<Object>, DeviceSession> byDeviceAndTarget = new HashMap<>();
    for (ScheduledPoint entry : schedule.entries) {
      RunPlan plan = entry.preview();
      Function<Progress, Bench> newBench = log -> Benchmark.startChild(plan, starter, log);
      if (!byChoice.containsKey(choiceOf(entry))) {
        try (Bench bench = newBench.apply(user)) {
          List<DeviceSession> own = new ArrayList<>();
          for (DeviceInfo device : choose(bench, plan.devices(), begunOn)) {
            own.add(
                byDeviceAndTarget.computeIfAbsent(
                    List.of(device, plan.target()),
                    _ -> new DeviceSession(device, starter, newBench)));
          }
          byChoice.put(choiceOf(entry), own);
        }
      }
      requireSuitable(entry);
    }
  }

  /** Refuses a point that would run on another card, or whose kernel settings its card lacks. */
  private void requireSuitable(ScheduledPoint entry) {
    RunPlan plan = entry.preview();
    List<DeviceSession> own = sessionsFor(entry);
    if (own.size() != cards().size() || !own.stream().allMatch(this::isOnOneOfTheCards)) {
      throw new BadInputException(
          "pack %s would run on %s, and pack %s on %s. Give --lane one that all the packs"
              + " have.",
          schedule.entries.getFirst().preview().pack().name(),
          cards().getFirst().summary(),
          plan.pack().name(),
          own.getFirst().device.summary());
    }
    CompilerName compiler = plan.target().compiler();
    for (DeviceSession session : own) {
      DeviceInfo device = session.device;
      if (compiler != null && device.lane() == Lane.Name.CUDA && device.compiler() == null) {
        throw new UnavailableException(
            "the study cannot use the compiler %s: %s",
            Text.word(compiler), String.join(" ", device.notes()));
      }
      if (entry.point().hasKernelSettings()) {
        Variant pinned = plan.tuning().honest().variant();
        plan.pack()
            .shapeFor(
                device.features(),
                plan.target().shape(),
                pinned,
                "a setting of " + plan.pack().name());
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
    return requireNonNull(byChoice.get(choiceOf(entry)));
  }

  /** Ends the other sessions' children, which frees their datasets. */
  void closeAllBut(List<DeviceSession> kept) {
    for (List<DeviceSession> sessions : byChoice.values()) {
      sessions.stream().filter(session -> !kept.contains(session)).forEach(DeviceSession::close);
    }
  }

  private static List<Object> choiceOf(ScheduledPoint entry) {
    return List.of(entry.preview().devices(), entry.preview().target());
  }

  private boolean isOnOneOfTheCards(DeviceSession session) {
    return cards().stream().anyMatch(card -> card.isSameCardAs(session.device));
  }

  /** Without --device, a study stays on its device, even if another would be the default now. */
  private static List<DeviceInfo> choose(
      Bench bench, DeviceChoice choice, List<StudyPlan.Card> begunOn) {
    if (choice.leavesTheDeviceOpen() && !begunOn.isEmpty()) {
      DeviceChoice wholeLane = new DeviceChoice(choice.lane(), List.of(), true);
      for (DeviceInfo device : bench.call(new ChooseDevices(wholeLane))) {
        if (begunOn.contains(StudyPlan.Card.of(device))) {
          return List.of(device);
        }
      }
    }
    return bench.call(new ChooseDevices(choice));
  }
}
