package gpubench.run.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.child.task.PackTasks.LoadPack;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Role;
import gpubench.run.process.SimulatedMachine.Fault;
import gpubench.system.error.WrongResultsException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SupervisedChildTest {
  private static final long DATASET_BYTES = 4 << 20;

  private final List<String> notes = new ArrayList<>();
  private final Pack pack = TestPacks.tiny();
  private SimulatedMachine machine;
  private Bench bench;
  private PackHandle handle;

  @BeforeEach
  void loadAPack(@TempDir Path folder) {
    machine = new SimulatedMachine(1, folder);
    bench = machine.open(TestDevices.noting(notes::add));
    handle = bench.load(pack);
  }

  private HashNonces oneWarp(PackHandle of) {
    Vectors.Warp warp = pack.vectors().warps().getFirst();
    return new HashNonces(of, Role.HONEST, 4, warp.header(), warp.nonce(), 32);
  }

  private void assertHashes(PackHandle of) {
    assertThat(bench.call(oneWarp(of))).isEqualTo(pack.vectors().warps().getFirst().hashes());
  }

  private long datasetsBuilt() {
    return machine.children.getLast().allocations.stream()
        .filter(bytes -> bytes == DATASET_BYTES)
        .count();
  }

  @Test
  void aLaunchThatNeverEndsIsAHangOnceItsDeadlineHasPassed() {
    machine.failOnceIn(HashNonces.class, Fault.HANG);
    long start = machine.clock.nanos();

    assertThatThrownBy(() -> bench.call(oneWarp(handle)))
        .isInstanceOf(SupervisedChild.Hang.class)
        .hasMessageStartingWith(
            "the device hung: no answer for "
                + (int) machine.clock.secondsSince(start)
                + " s, while waiting for a launch.");
    assertThat(machine.clock.secondsSince(start)).isBetween(20.0, 60.0);
  }

  @Test
  void theTimeForWhichAChildIsSuspendedDoesNotCount() {
    machine.failOnceIn(HashNonces.class, Fault.HANG);
    machine.suspendedUntilNanos = machine.clock.nanos() + Duration.ofMinutes(10).toNanos();

    assertThatThrownBy(() -> bench.call(oneWarp(handle))).hasMessageContaining("hung");
    assertThat(machine.clock.secondsSince(machine.suspendedUntilNanos)).isBetween(19.0, 60.0);
  }

  @Test
  void aChildThatIsLostInsideNvmlIsRestoredWithoutItAndTheTaskRunsAgain() {
    bench.call(new BuildAndGate(handle, Variant.DEFAULT));
    machine.failOnceIn(HashNonces.class, Fault.CRASH_IN_NVML);

    assertHashes(handle);

    assertThat(notes).containsExactly("warning: NVML crashed, so gpubench goes on without it.");
    assertThat(machine.children.getLast().leftOut).containsOnlyKeys("NVML");
    assertThat(machine.tasks(BuildAndGate.class)).hasSize(2);
  }

  @Test
  void aKernelThatFailsItsGateInTheNewChildEndsTheWork() {
    bench.call(new BuildAndGate(handle, Variant.DEFAULT));
    machine.onOpening = (_, device) -> device.wrongNonce = _ -> true;

    assertThatThrownBy(bench.checkpoint()::restart)
        .isInstanceOf(WrongResultsException.class)
        .hasMessageContaining("fails it in a new process");
  }

  @Test
  void aRestartForgetsLaterKernelsAndReleasedPacksButKeepsEveryOtherHandle() {
    bench.call(new ReleasePack(bench.load(pack)));
    Bench.Checkpoint checkpoint = bench.checkpoint();
    PackHandle later = bench.load(pack);
    bench.call(new Build(later, Role.HONEST, Variant.DEFAULT));
    machine.tasks.clear();

    checkpoint.restart();

    assertThat(machine.tasks)
        .containsExactly(
            new Open(machine.devices.getFirst()),
            new LoadPack(handle, pack, null),
            new LoadPack(later, pack, null));
    assertHashes(later);
  }

  @Test
  void twoPacksKeepTheirTablesWhileTheyTakeTurns() {
    PackHandle other = bench.load(pack);
    List.of(handle, other, handle, other).forEach(this::assertHashes);
    assertThat(datasetsBuilt()).isEqualTo(2);

    long withBoth = machine.children.getLast().heldBytes();
    bench.call(new FreeTables(handle));
    assertThat(machine.children.getLast().heldBytes())
        .isLessThanOrEqualTo(withBoth - DATASET_BYTES);
    List.of(other, handle).forEach(this::assertHashes);
    assertThat(datasetsBuilt()).isEqualTo(3);
  }

  @Test
  void sharedTablesOutlastThePackThatBuiltThem() {
    assertHashes(handle);
    PackHandle sharing = bench.load(pack, handle);
    bench.call(new ReleasePack(handle));

    assertHashes(sharing);

    assertThat(datasetsBuilt()).isOne();
    assertThatThrownBy(() -> bench.call(oneWarp(handle))).hasMessageContaining("not loaded");
  }
}
