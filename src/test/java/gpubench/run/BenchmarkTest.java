package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.child.Target;
import gpubench.child.task.ComparisonTasks.TimeInline;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.Probes.MapMemory;
import gpubench.child.task.TimingTasks.TimeLength;
import gpubench.child.task.TimingTasks.TimeSizes;
import gpubench.device.BindingName;
import gpubench.results.Run;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.StoredFolder;
import gpubench.run.process.ChildStarter;
import gpubench.run.process.SimulatedMachine;
import gpubench.run.process.SimulatedMachine.Fault;
import gpubench.run.step.MemorySweep;
import gpubench.system.Folders;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestRuns;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole runs on a simulated machine. */
class BenchmarkTest {
  private static final String SHORT =
      "--lane opencl --pack tiny-mh --quick --minutes 0.02 --batches 1 --tune none --tune-inline"
          + " none --no-ceiling ";
  private static final String RAW_ALONE = "--pack2 none --sweep none --no-compile-times";

  private final List<String> notes = new CopyOnWriteArrayList<>();
  @TempDir private Path folder;
  private SimulatedMachine machine;

  @BeforeEach
  void makeAMachine(@TempDir Path locks) {
    machine = new SimulatedMachine(2, locks);
  }

  private Benchmark benchmark(String options) {
    String device = options.contains("--device") ? "" : "--device 0 ";
    String[] words = (SHORT + device + options + " --out " + folder.resolve("out")).split(" ", -1);
    return new Benchmark(TestRuns.plan(words), machine.starter, TestDevices.noting(notes::add));
  }

  /** Writes tiny-mh with a smaller dataset, as another pack. */
  private Path secondPack() {
    return SimulatedMachine.saveTinyOf(2, folder);
  }

  private static JsonNode stored(Benchmark benchmark, int device) throws IOException {
    Path run = benchmark.folders().get(device);
    assertThat(run.resolve(StoredFolder.CHECKSUMS)).exists();
    return Json.parse(Files.readString(run.resolve(Run.FILE)));
  }

  @Test
  void aRunStoresEveryStepsFigureAddsItsRowAndLeavesNothingOnTheDevice() throws IOException {
    Benchmark benchmark = benchmark("--sweep 1,2 --iter 1 --costs --pack2 " + secondPack());

    benchmark.run();

    JsonNode result = stored(benchmark, 0);
    assertThat(result.get("status").asText()).isEqualTo(Run.COMPLETE);
    // The fake device takes 0.2 s for 512 hashes.
    for (String step : List.of("/raw", "/sweep/0", "/sweep/1", "/inline", "/pack2")) {
      assertThat(result.at(step + "/mhash_per_s").doubleValue())
          .as(step)
          .isCloseTo(512 / 0.2e6, within(1e-9));
    }
    assertThat(result.at("/recompile/opencl/samples_ms")).hasSize(1);
    assertThat(result.at("/recompile/nvrtc/skipped").asText()).contains("does not list");
    assertThat(folder.resolve("out/results.md")).content().contains(benchmark.table().getLast());
    assertThat(benchmark.folders().getFirst().resolve("serve-ready.txt"))
        .content()
        .matches("ready opencl \\S+ pack tiny-mh prepare 1\n");
    assertThat(machine.children.getFirst().peakBytes)
        .as("the first pack's 5 MiB of tables make way for the second's 3")
        .isLessThan(8 << 20);
    machine.assertNothingIsLeft();
  }

  @Test
  void aKernelThatFailsTheGateIsNeverTimed() throws IOException {
    machine.onOpening = (_, device) -> device.wrongNonce = nonce -> nonce == 4097;
    Benchmark benchmark = benchmark(RAW_ALONE);

    assertThatThrownBy(benchmark::run).isInstanceOf(WrongResultsException.class);

    assertThat(stored(benchmark, 0).get("status").asText()).isEqualTo(Run.GATE_FAILED);
    assertThat(machine.tasks(TimeLength.class)).isEmpty();
    assertThat(benchmark.table()).isEmpty();
    machine.assertNothingIsLeft();
  }

  @ParameterizedTest
  @CsvSource({"CRASH,crashed in native code", "HANG,the device hung"})
  void aChildLostInAnOptionalStepIsGatedAgainAndCostsOneFigure(Fault fault, String reason)
      throws IOException {
    machine.failOnceIn(TimeInline.class, fault);
    Benchmark benchmark = benchmark("--sweep none --no-compile-times --pack2 " + secondPack());

    benchmark.run();

    JsonNode result = stored(benchmark, 0);
    assertThat(result.get("status").asText()).isEqualTo(Run.COMPLETE);
    assertThat(result.at("/inline/skipped").asText()).contains(reason);
    assertThat(result.at("/pack2/mhash_per_s").doubleValue()).isPositive();
    GateKernel first = machine.tasks(GateKernel.class).getFirst();
    assertThat(machine.tasks(GateKernel.class)).filteredOn(first::equals).hasSize(2);
    machine.assertNothingIsLeft();
  }

  @Test
  void aChildThatIsRestoredForTheSecondPackNeverHoldsBothPacksTables() throws IOException {
    machine.failOnceIn(TimeSizes.class, Fault.CRASH_IN_NVML);
    Benchmark benchmark = benchmark("--sweep none --no-compile-times --pack2 " + secondPack());

    benchmark.run();

    assertThat(machine.children).hasSize(2).allMatch(child -> child.peakBytes < 8 << 20);
    assertThat(stored(benchmark, 0).at("/pack2/mhash_per_s").doubleValue()).isPositive();
    assertThat(notes).contains("warning: NVML crashed, so the run went without it.");
  }

  @Test
  void aHangInTheRawRunFailsTheRunAndKeepsItsGate() throws IOException {
    machine.failOnceIn(TimeLength.class, Fault.HANG);
    Benchmark benchmark = benchmark(RAW_ALONE);

    assertThatThrownBy(benchmark::run)
        .isInstanceOf(StoppedException.class)
        .hasMessageContaining("the device hung");

    JsonNode result = stored(benchmark, 0);
    assertThat(result.get("status").asText()).isEqualTo(Run.FAILED);
    assertThat(result.at("/gate/passed").asInt()).isEqualTo(96);
    assertThat(result.at("/raw").has("mhash_per_s")).isFalse();
    assertThat(benchmark.table()).isEmpty();
  }

  @Test
  void anInterruptionHasTheLastWordOnTheFolder() throws IOException {
    Benchmark benchmark = benchmark(RAW_ALONE);
    List<String> lines = new ArrayList<>();
    machine.beforeEachTask =
        task -> lines.addAll(task instanceof TimeInline ? benchmark.interrupt() : List.of());

    // The process would now exit. Here the run goes on, and must change nothing.
    benchmark.run();

    JsonNode result = stored(benchmark, 0);
    assertThat(lines).singleElement().asString().endsWith("keeps what was measured");
    assertThat(result.get("status").asText()).isEqualTo(Run.INTERRUPTED);
    assertThat(result.at("/raw/mhash_per_s").doubleValue()).isPositive();
    assertThat(result.at("/inline").has("mhash_per_s")).isFalse();
    assertThat(benchmark.table()).isEmpty();
    assertThat(benchmark.interrupt()).isEmpty();
  }

  @Test
  void anInterruptionBeforeTheDeviceIsOpenLeavesNoFolder() {
    Benchmark benchmark = benchmark(RAW_ALONE);
    machine.beforeEachTask =
        task -> notes.addAll(task instanceof Open ? benchmark.interrupt() : List.of());

    assertThatThrownBy(benchmark::run).hasMessage("interrupted");

    assertThat(benchmark.folders()).isEmpty();
    assertThat(Folders.list(folder.resolve("out"), "results-*")).isEmpty();
  }

  @Test
  void aDeviceThatIsWrongStopsNoOther() throws IOException {
    machine.onOpening = (info, device) -> device.wrongNonce = _ -> info.index() == 0;
    Benchmark benchmark = benchmark("--device all " + RAW_ALONE);

    assertThatThrownBy(benchmark::run)
        .isInstanceOf(WrongResultsException.class)
        .hasMessageStartingWith("1 of 2 devices failed (opencl 0): ");

    assertThat(stored(benchmark, 0).get("status").asText()).isEqualTo(Run.GATE_FAILED);
    assertThat(stored(benchmark, 1).get("status").asText()).isEqualTo(Run.COMPLETE);
    assertThat(benchmark.table()).hasSize(3).last().asString().contains(" #1 |");
    assertThat(notes).anyMatch(line -> line.startsWith("[opencl 1] raw: "));
    machine.assertNothingIsLeft();
  }

  @Test
  void aMemoryRunWhoseEveryChildCrashesFailsWithAWholeFolder() throws IOException {
    machine.beforeEachTask = _ -> machine.failOnceIn(MapMemory.class, Fault.CRASH);
    DeviceSession session =
        new DeviceSession(
            machine.devices.getFirst(),
            machine.starter,
            log ->
                machine.starter.start(new Target(BindingName.PANAMA), ChildStarter.Caches.ON, log));
    MemoryRun run = new MemoryRun(session, folder, TestDevices.silent());

    assertThatThrownBy(() -> run.measure(new MemorySweep(List.of(1, 2), true)))
        .hasMessageContaining("crashed");

    Path stored = run.path().orElseThrow();
    assertThat(machine.tasks(MapMemory.class))
        .as("it gives up after three faults in a row")
        .hasSize(3);
    assertThat(stored.resolve(StoredFolder.CHECKSUMS)).exists();
    assertThat(
            Json.parse(Files.readString(stored.resolve(FolderKind.MEMORY.mainFile)))
                .get("status")
                .asText())
        .isEqualTo(Run.FAILED);
    machine.assertNothingIsLeft();
  }
}
