package gpubench.run.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.task.TimingTasks.TimeLength;
import gpubench.results.Run;
import gpubench.run.Benchmark;
import gpubench.run.process.SimulatedMachine;
import gpubench.run.process.SimulatedMachine.Fault;
import gpubench.system.Folders;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Quick runs, one after another, on a machine where two lanes for each thread are fastest. */
class RememberedTuningsTest {
  private static final String FASTEST = "#define LANES_PER_THREAD 2";
  private static final String QUICK = "--quick --device 0";

  private final List<String> notes = new CopyOnWriteArrayList<>();
  @TempDir private Path out;
  @TempDir private Path tunings;
  @TempDir private Path pack;
  private SimulatedMachine machine;
  private JsonNode first;

  @BeforeEach
  void makeAFirstRun(@TempDir Path locks) throws IOException {
    // One candidate keeps the search short.
    Path file = TestPacks.copyOfTiny(pack).resolve("pack.json");
    JsonNode manifest = Json.parse(Files.readString(file));
    for (JsonNode shape : manifest.get("shapes")) {
      ((ObjectNode) shape).putObject("tuning").putArray("lanes_per_thread").add(2);
    }
    Files.writeString(file, manifest.toString());
    machine = new SimulatedMachine(2, locks);
    machine.starter.environment.put("GPUBENCH_TUNING_DIR", tunings.toString());
    machine.onOpening =
        (_, device) ->
            device.launchNanos = source -> source.contains(FASTEST) ? 150_000_000 : 200_000_000;
    first = run(QUICK);
    assertThat(first.at("/tuning/honest/chosen").asText()).contains("lanes_per_thread=2");
    assertThat(isRemembered(first)).isFalse();
  }

  @Test
  void theNextRunReachesTheSameRateWithoutASearchAndSaysWhoseSearchItUsed() throws IOException {
    JsonNode second = run(QUICK);

    String started = first.get("started").asText();
    assertThat(second.at("/tuning/honest/remembered_from").asText()).isEqualTo(started);
    assertThat(second.at("/raw/mhash_per_s")).isEqualTo(first.at("/raw/mhash_per_s"));
    assertThat(second.at("/provenance/step_seconds").has("tune honest")).isFalse();
    assertThat(first.at("/provenance/step_seconds").has("tune honest")).isTrue();
    assertThat(notes).anyMatch(note -> note.endsWith("in the run of " + started));
  }

  @Test
  void theRememberedVariantMustPassTheGateAgain() {
    machine.onOpening = (_, device) -> device.hashesWrongly = FASTEST;
    machine.tasks.clear();

    assertThatThrownBy(() -> run(QUICK)).isInstanceOf(WrongResultsException.class);

    assertThat(machine.tasks(TimeLength.class)).isEmpty();
  }

  @Test
  void usingASearchDoesNotProlongItsDay() throws IOException {
    machine.clock.sleep(Duration.ofHours(23));
    assertThat(isRemembered(run(QUICK))).isTrue();
    machine.clock.sleep(Duration.ofHours(1));
    assertThat(isRemembered(run(QUICK))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--device 0",
        "--quick --device 1",
        QUICK + " --tune-seconds 5",
        QUICK + " --dataset-mib 2",
        QUICK + " --tune group_size=64"
      })
  void anotherKindOfRunDoesNotUseIt(String options) throws IOException {
    assertThat(isRemembered(run(options))).isFalse();
    assertThat(isRemembered(run(QUICK))).as("the search is still there").isTrue();
  }

  @Test
  void aRunThatFailsForgetsIt() throws IOException {
    machine.failOnceIn(TimeLength.class, Fault.CRASH);
    assertThatThrownBy(() -> run(QUICK)).isInstanceOf(StoppedException.class);

    assertThat(isRemembered(run(QUICK))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"(?s).*", "(?s)candidates.*", "shape=", "lanes_per_", "2026"})
  void aDamagedFileCostsOnlyTheSearch(String lost) throws IOException {
    Path file = Folders.list(tunings, "*").getFirst();
    Files.writeString(file, Files.readString(file).replaceAll(lost, ""));

    JsonNode second = run(QUICK);

    assertThat(isRemembered(second)).isFalse();
    assertThat(second.at("/tuning/honest/chosen")).isEqualTo(first.at("/tuning/honest/chosen"));
  }

  @Test
  void aFolderThatCannotBeMadeCostsOnlyTheSearch() throws IOException {
    Path file = Folders.list(tunings, "*").getFirst();
    machine.starter.environment.put("GPUBENCH_TUNING_DIR", file.resolve("below").toString());

    assertThat(run(QUICK).get("status").asText()).isEqualTo(Run.COMPLETE);
  }

  private static boolean isRemembered(JsonNode result) {
    return result.at("/tuning/honest").has("remembered_from");
  }

  private JsonNode run(String options) throws IOException {
    String line =
        "--lane opencl --minutes 0.002 --batches 1 --tune-inline none --no-ceiling"
            + String.format(
                " --pack2 none --sweep none --no-compile-times --pack %s --out %s ", pack, out)
            + options;
    Benchmark benchmark =
        new Benchmark(
            TestRuns.plan(line.split(" ", -1)), machine.starter, TestDevices.noting(notes::add));
    benchmark.run();
    return Json.parse(Files.readString(benchmark.folders().getFirst().resolve(Run.FILE)));
  }
}
