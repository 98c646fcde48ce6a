package gpubench.run.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.child.task.TimingTasks.TimeLength;
import gpubench.device.DeviceInfo;
import gpubench.results.Run;
import gpubench.results.stored.StoredFolder;
import gpubench.run.process.SimulatedMachine;
import gpubench.run.process.SimulatedMachine.Fault;
import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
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
    List<StudyPlan.Source> tiny = List.of(StudyPlan.Source.of("tiny-mh", TestPacks.tiny()));
    StudyPlan plan =
        new StudyPlan(
            StudyPlan.FORMAT,
            "id",
            tiny,
            Map.of(),
            Map.of("dataset_mib", List.of(datasetMib)),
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
