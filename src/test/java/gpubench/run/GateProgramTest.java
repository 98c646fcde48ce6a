package gpubench.run;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.GateTasks.GateProgram;
import gpubench.child.task.PackHandle;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Variant;
import gpubench.run.process.SimulatedMachine;
import gpubench.system.error.OutOfMemoryException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateProgramTest {
  @Test
  void aProgramWhoseOwnTablesDoNotFitLeavesNothingOnTheDevice(@TempDir Path folder) {
    SimulatedMachine machine = new SimulatedMachine(1, folder);
    Path other = folder.resolve("other");
    TestPacks.make(
        other, "warpmix", "--dataset-seed other --program-seed tiny --cache-mib 1 --dataset-mib 2");
    Pack program = Packs.find(other.toString(), "--pack");

    try (Bench bench = machine.open(TestDevices.silent())) {
      PackHandle first = bench.load(TestPacks.tiny());
      bench.call(new BuildAndGate(first, Variant.DEFAULT));
      machine.children.getFirst().device.fillLacksMemory = true;

      assertThatThrownBy(() -> bench.call(new GateProgram(first, program, 2)))
          .isInstanceOf(OutOfMemoryException.class);
    }
    machine.assertNothingIsLeft();
  }
}
