package gpubench.run.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.child.task.TimingTasks.TimeLength;
import gpubench.child.task.TurnTasks.TakeTurn;
import gpubench.device.DeviceInfo;
import gpubench.results.FigureCheck;
import gpubench.results.Run;
import gpubench.results.report.Report;
import gpubench.results.stored.Runs.LoadedRun;
import gpubench.results.stored.StoredFolder;
import gpubench.run.process.SimulatedMachine;
import gpubench.run.process.SimulatedMachine.Fault;
import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole studies on a simulated machine. */
class StudyTest {
  private static final String SHORT =
      "--lane opencl --device 0 --quick --minutes 0.02 --batches 1 --tune none --tune-inline none"
          + " --no-ceiling --pack2 none --sweep none --no-compile-times";

  private final List<String> notes = new ArrayList<>();
  private final Progress user = TestDevices.noting(notes::add);
  @TempDir private Path out;
  @TempDir private Path locks;
  private SimulatedMachine machine;

  @BeforeEach
  void makeAMachine() {
    machine = new SimulatedMachine(1, locks);
  }

  private static Schedule schedule(StudyPlan plan) {
    return new Schedule(plan, TestRuns.plan(SHORT.split(" ", -1)).options());
  }

  private Study create(String... datasetMib) {
    return varying("dataset_mib", datasetMib);
  }

  private Study varying(String name, String... values) {
    List<StudyPlan.Source> tiny =
        List.of(StudyPlan.Source.of("tiny-mh", TestPacks.tiny(), Map.of()));
    StudyPlan plan =
        new StudyPlan(
            StudyPlan.FORMAT,
            "id",
            tiny,
            Map.of(),
            Map.of(name, List.of(values)),
            List.of(),
            List.of(),
            List.of());
    return Study.create(plan, schedule(plan), out, machine.starter, user);
  }

  private static List<String> statuses(Study study) {
    return study.runs().stream().map(run -> run.result().status()).toList();
  }

  /** Runs the action as the raw run of that size begins. */
  private void atTheRawRunOf(int mib, Runnable action) {
    machine.beforeEachTask =
        task -> {
          if (task instanceof TimeLength raw && raw.datasetMib() == mib) {
            action.run();
          }
        };
  }

  private static JsonNode json(Study study) {
    return new Report(study.runs(), Map.of()).studyAsJson();
  }

  @Test
  void eachPointIsTimedInTurnsWithTheFirstAndItsStoredRatioVerifies() {
    machine.onOpening =
        (_, device) ->
            device.launchNanos =
                source -> source.contains("GROUP_SIZE 64") ? 160_000_000 : 200_000_000;
    try (Study study = varying("group_size", "128", "64", "256")) {
      study.run();

      assertThat(json(study).get("points"))
          .map(
              point ->
                  Text.fixed(point.at("/relative/ratio").asDouble(), 3)
                      + " "
                      + point.at("/relative/in_turns")
                      + " "
                      + point.at("/relative/in_blocks"))
          .containsExactly("1.000 true false", "1.250 true false", "1.000 true false");
      assertThat(json(study).get("conclusion").asText())
          .contains("Take tiny-mh (group_size=64). It is the fastest kernel");
      assertThat(study.runs())
          .allSatisfy(run -> assertThat(FigureCheck.faults(run.result())).isEmpty());
      assertThat(
              FigureCheck.faults(
                  TestRuns.with(
                      study.runs().stream()
                          .map(LoadedRun::result)
                          .filter(run -> run.json().has("relative"))
                          .findFirst()
                          .orElseThrow(),
                      "/relative/ratio",
                      2)))
          .singleElement()
          .asString()
          .startsWith("relative.ratio is 2, but");
    }
    assertThat(machine.children.getLast().allocations).as("the dataset").containsOnlyOnce(4L << 20);
    machine.assertNothingIsLeft();
  }

  @Test
  void pointsThatDoNotFitTogetherAlternateInBlocksAndSaySo() {
    machine.onOpening = (_, device) -> device.roomBytes = 1 << 20;
    try (Study study = create("2", "3")) {
      study.run();

      assertThat(json(study).at("/points/1/relative/in_blocks").asBoolean()).isTrue();
      assertThat(json(study).get("conclusion").asText()).contains("alternated in longer blocks");
    }
    assertThat(machine.children.get(2).allocations)
        .filteredOn(bytes -> bytes == 2 << 20)
        .hasSizeGreaterThan(3);
    machine.assertNothingIsLeft();
  }

  @Test
  void aCrashDuringTheTurnsCostsOnlyTheirRatio() {
    machine.failOnceIn(TakeTurn.class, Fault.CRASH);
    try (Study study = create("1", "2", "3")) {
      study.run();

      assertThat(statuses(study)).containsOnly(Run.COMPLETE);
      assertThat(json(study).get("points"))
          .map(point -> point.at("/relative/in_turns").asBoolean())
          .containsExactly(true, false, true);
      assertThat(json(study).get("conclusion").asText())
          .contains("not timed alternately with tiny-mh (dataset_mib=2)");
    }
    machine.assertNothingIsLeft();
  }

  @Test
  void aFirstPointThatIsMeasuredLateIsComparedThroughTheOthersBaseline() {
    atTheRawRunOf(1, () -> machine.failOnceIn(TimeLength.class, Fault.CRASH));
    Path folder;
    try (Study study = create("1", "2", "3")) {
      folder = study.path();
      assertThatThrownBy(study::run).hasMessageContaining("runs failed");
    }

    makeAMachine();
    try (Study study = Study.resume(folder, StudyTest::schedule, machine.starter, user)) {
      study.run();

      assertThat(study.runs())
          .map(run -> run.result().json().at("/relative/baseline_point").asInt())
          .containsExactly(2, 0, 0, 0, 2);
      assertThat(json(study).get("points"))
          .allMatch(point -> point.at("/relative/in_turns").asBoolean());
    }
  }

  @Test
  void aLongStudyOverOneDatasetReplacesItsChildNowAndThen() {
    try (Study study = varying("group_size", "1 2 4 8 16 32 64 128 256".split(" ", -1))) {
      study.run();
    }

    assertThat(machine.children).as("one to choose the device, and two to measure").hasSize(3);
    machine.assertNothingIsLeft();
  }

  @Test
  void aSettingThatTheCardsShapeLacksIsRefusedBeforeTheFolderIsMade() {
    assertThatThrownBy(() -> varying("l2_fetch_bytes", "32", "64"))
        .hasMessageContaining("a setting of the shape");

    assertThat(Folders.list(out, "study-*")).isEmpty();
  }

  @Test
  void theRepeatTakesOverTheChildAndTheDatasetOfItsPoint() {
    try (Study study = create("2")) {
      study.run();

      assertThat(statuses(study)).containsExactly(Run.COMPLETE, Run.COMPLETE);
    }
    assertThat(machine.children).as("one to choose the device, and one to measure").hasSize(2);
    assertThat(machine.children.getLast().allocations).containsOnlyOnce(2L << 20);
    machine.assertNothingIsLeft();
  }

  @Test
  void aChildInWhichAPackWasNotReleasedDoesNotStayForTheNextRun() {
    machine.failOnceIn(ReleasePack.class, Fault.CRASH);
    try (Study study = create("2")) {
      study.run();

      assertThat(statuses(study)).containsExactly(Run.COMPLETE, Run.COMPLETE);
    }
    assertThat(machine.tasks(Open.class))
        .as("the first child, its replacement, and the repeat's")
        .hasSize(3);
    machine.assertNothingIsLeft();
  }

  @Test
  void aPointThatCrashesCostsNoOtherAndTheRepeatIsOfTheFirstWithARate() {
    atTheRawRunOf(2, () -> machine.failOnceIn(TimeLength.class, Fault.CRASH));
    try (Study study = create("2", "3")) {
      assertThatThrownBy(study::run).hasMessageStartingWith("1 of the study's 3 runs failed: ");

      assertThat(statuses(study)).containsExactly(Run.FAILED, Run.COMPLETE, Run.COMPLETE);
    }
    assertThat(machine.tasks(TimeLength.class))
        .map(TimeLength::datasetMib)
        .containsExactly(2, 3, 3);
    machine.assertNothingIsLeft();
  }

  @Test
  void anInterruptedStudyResumesOnItsOwnCardAndRepeatsNoFinishedPoint() {
    Path folder;
    try (Study study = create("1", "2", "3")) {
      folder = study.path();
      atTheRawRunOf(2, () -> notes.addAll(study.interrupt()));
      // The process would exit at the interruption. Here the study goes on, and must change
      // nothing.
      assertThatThrownBy(study::run).hasMessageEndingWith("interrupted");

      assertThat(statuses(study)).containsExactly(Run.COMPLETE, Run.INTERRUPTED, Run.NOT_RUN);
      assertThat(notes).anyMatch(line -> line.endsWith("gpubench study --resume " + folder));
      assertThat(folder.resolve(StoredFolder.CHECKSUMS)).exists();
    }

    makeAMachine();
    DeviceInfo own = machine.devices.getFirst();
    machine.devices.set(0, TestDevices.with(own, "name", "Other"));
    assertThatThrownBy(() -> Study.resume(folder, StudyTest::schedule, machine.starter, user))
        .hasMessageContaining("began on another card");

    machine.devices.set(0, own);
    try (Study study = Study.resume(folder, StudyTest::schedule, machine.starter, user)) {
      study.run();

      assertThat(statuses(study)).hasSize(4).containsOnly(Run.COMPLETE);
    }
    assertThat(machine.tasks(TimeLength.class))
        .map(TimeLength::datasetMib)
        .containsExactly(2, 3, 1);
    assertThat(Folders.list(folder.resolve(".unfinished"), "*")).hasSize(1);
  }
}
