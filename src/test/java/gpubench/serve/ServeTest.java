package gpubench.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.WorkerTasks.IsPrepared;
import gpubench.child.task.WorkerTasks.Scan;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.run.process.SimulatedMachine;
import gpubench.run.process.SimulatedMachine.Fault;
import gpubench.system.Progress;
import gpubench.system.error.StoppedException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Text;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The worker on a simulated machine. */
class ServeTest {
  private static final String HEADER = "ab".repeat(32);
  private static final String TARGET = "07" + "ff".repeat(7);

  private final Pack tiny = TestPacks.tiny();
  private final List<String> replies = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  @TempDir private Path folder;
  private SimulatedMachine machine;

  @BeforeEach
  void makeAMachine() {
    machine = new SimulatedMachine(1, folder);
  }

  private void serve(String... commands) {
    Progress progress = TestDevices.noting(notes::add);
    try (Bench bench = machine.open(progress)) {
      PackHandle handle = bench.load(tiny);
      bench.call(new BuildAndGate(handle, Variant.DEFAULT)).requirePassed(tiny);
      Serve.FirstPack first = new Serve.FirstPack(tiny, "tiny-mh", handle, Variant.DEFAULT);
      StringReader input = new StringReader(String.join("\n", commands));
      new Serve(
              bench,
              machine.devices.getFirst(),
              first,
              input,
              text -> replies.addAll(text.lines().toList()),
              progress)
          .run("card");
    }
  }

  /** Returns a job of 700 nonces, which starts and ends inside a warp. */
  private static String job(String id) {
    return String.join(" ", "job", id, HEADER, TARGET, "3e9", "700");
  }

  private void assertEveryHitWasFound(String id, int datasetMib) {
    List<Long> nonces = LongStream.range(0x3e9, 0x3e9 + 700).boxed().toList();
    List<String> hashes =
        tiny.algorithm().orElseThrow().newReference().hashesOf(HEADER, nonces, datasetMib);
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < nonces.size(); i++) {
      if (hashes.get(i).compareTo(TARGET) <= 0) {
        expected.add("found " + id + " " + Text.hex(nonces.get(i)) + " " + hashes.get(i));
      }
    }
    assertThat(replies)
        .filteredOn(line -> line.startsWith("found " + id + " "))
        .isNotEmpty()
        .isEqualTo(expected);
    assertThat(replies).anyMatch(line -> line.startsWith("done " + id + " 700 "));
  }

  @Test
  void everyHitIsFoundAcrossBadLinesAndSwitchesOfThePack() {
    Path small = SimulatedMachine.saveTinyOf(2, folder);

    serve(
        job("a"),
        "dance",
        "use small",
        "prepare " + small,
        "use small",
        job("b"),
        "use tiny-mh",
        job("c"));

    assertThat(replies.getFirst()).isEqualTo("ready opencl card pack tiny-mh prepare 1");
    assertEveryHitWasFound("a", 4);
    assertEveryHitWasFound("b", 2);
    assertEveryHitWasFound("c", 4);
    assertThat(replies)
        .filteredOn(line -> line.startsWith("error "))
        .satisfiesExactly(
            line -> assertThat(line).contains("job, prepare, use or quit"),
            line -> assertThat(line).contains("no pack of that name has been prepared"));
    machine.assertNothingIsLeft();
  }

  @Test
  void aCrashWhileAPackIsPreparedCostsOnlyThatPack() {
    machine.failOnceIn(IsPrepared.class, Fault.CRASH);

    serve("prepare " + SimulatedMachine.saveTinyOf(2, folder), "use small", job("a"));

    assertThat(replies.get(1)).startsWith("error prepare small: ").contains("crashed");
    assertThat(replies.get(2))
        .isEqualTo("error use small: its prepare failed. Pack tiny-mh stays in use.");
    assertThat(notes).contains("starting the device afresh with pack tiny-mh");
    assertThat(machine.tasks(BuildAndGate.class)).as("one gate in each child").hasSize(2);
    assertEveryHitWasFound("a", 4);
    machine.assertNothingIsLeft();
  }

  @Test
  void aCrashInAJobStopsTheWorker() {
    machine.failOnceIn(Scan.class, Fault.CRASH);

    assertThatThrownBy(() -> serve(job("a"), job("b"))).isInstanceOf(StoppedException.class);

    assertThat(replies).hasSize(2).last().asString().startsWith("error the worker stops: ");
  }
}
