package gpubench.child.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.gate.Gate;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.task.Tune.TuningLimit;
import gpubench.child.task.Tune.TuningState;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Role;
import gpubench.results.Tuning;
import gpubench.system.error.StoppedException;
import gpubench.testing.FakeDevice;
import gpubench.testing.SilentProgress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TunerTest {
  private final FakeDevice device = new FakeDevice();
  private final LoadedPack loaded =
      new LoadedPack(
          new OpenDevice(
              device, TestDevices.silent(), new SilentProgress(), new Random(16), device.clock),
          TestPacks.tiny(),
          null);

  private Tuning tune(double seconds) {
    return tune(loaded, Role.HONEST, seconds);
  }

  private static Tuning tune(LoadedPack loaded, Role role, double seconds) {
    return new Tuner(
            Gate.check(loaded, role).kernel().orElseThrow(),
            4,
            new TuningLimit(seconds, true),
            false)
        .resume(TuningState.START, _ -> {});
  }

  private LoadedPack edited(Path folder, Consumer<ObjectNode> changeTheShape) throws IOException {
    Path file = TestPacks.copyOfTiny(folder).resolve("pack.json");
    JsonNode manifest = Json.parse(Files.readString(file));
    changeTheShape.accept((ObjectNode) manifest.at("/shapes/0"));
    Files.writeString(file, manifest.toString());
    return new LoadedPack(loaded.openDevice, Packs.inFolder(folder), null);
  }

  @Test
  void eachVariantIsTimedOnWholeWavesOfItsOwn(@TempDir Path folder) throws IOException {
    LoadedPack own =
        edited(folder, shape -> shape.putObject("tuning").putArray("lanes_per_thread").add(2));
    // Three times the lanes in twice the time only wins on a launch that fills its wave.
    device.wave = source -> source.contains("#define LANES_PER_THREAD 2") ? 1536 : 512;
    device.launchNanos =
        source -> source.contains("#define LANES_PER_THREAD 2") ? 400_000_000 : 200_000_000;
    assertThat(tune(own, Role.HONEST, 1000).candidates().getLast())
        .extracting(Tuning.Candidate::adopted, candidate -> Math.round(100 * candidate.overBest()))
        .containsExactly(true, 150L);
    assertThat(own.kernel(Role.HONEST).batchSize(4)).isEqualTo(1536);
  }

  @Test
  void neitherAFetchSizeNorAMacroThatIsNeverReadCostsACompile(@TempDir Path folder)
      throws IOException {
    LoadedPack own =
        edited(
            folder,
            shape -> {
              shape.withObjectProperty("defines").put("UNUSED", 0);
              ObjectNode tuning = shape.putObject("tuning");
              tuning.putArray("UNUSED").add(1);
              tuning.putArray("l2_fetch_bytes").add(32).add(128);
            });
    assertThat(tune(own, Role.HONEST, 1000).candidates().subList(1, 4))
        .map(candidate -> candidate.overBest() != null ? "timed" : candidate.skipped())
        .containsExactly("the kernel ignores UNUSED", "timed", "timed");
    assertThat(device.compiles).as("the fill program and the default").isEqualTo(2);
    assertThat(device.openPrograms).isEqualTo(2);
    own.close();
    assertThat(device.openPrograms).isZero();
  }

  @Test
  void theInlineKernelTriesItsOwnCandidatesWithTheGroupSizeFirst() {
    assertThat(tune(loaded, Role.INLINE, 0).candidates())
        .map(Tuning.Candidate::variant)
        .startsWith(
            "shape=cuda,group_size=128,lanes_per_thread=1",
            "shape=cuda,group_size=256,lanes_per_thread=1")
        .noneMatch(variant -> variant.contains("LOAD_FLAVOUR"));
  }

  @ParameterizedTest
  @CsvSource({
    "1.03 1.05 1.04 1.03, true",
    "0.99 0.98 0.99 0.90, true",
    "1.03 1.05 1.04 1.01, false",
    "0.99 0.98 0.99 1.01, false",
    "0.99 0.98 0.99 1.01 1.01 0.99 1.00 0.99, true",
    "1.01 1.01 1.01 1.01 1.01 1.01 1.01 1.01, false"
  })
  void aTrialEndsEarlyUnlessItsVerdictIsInDoubt(String ratios, boolean ends) {
    assertThat(Tuner.isDecided(Stream.of(ratios.split(" ", -1)).map(Double::valueOf).toList()))
        .isEqualTo(ends);
  }

  @Test
  void theFastestSettingsAreCombinedAndOnlyRightOnesAreTimed() {
    device.hashesWrongly = "#define LOAD_FLAVOUR 2";
    device.failsToCompile = "#define GROUP_SIZE 512";
    List<String> faster =
        List.of("#define LANES_PER_THREAD 2", "#define GROUP_SIZE 256", device.hashesWrongly);
    device.launchNanos =
        source -> 200_000_000 - 20_000_000 * faster.stream().filter(source::contains).count();
    Tuning tuning = tune(1000);
    assertThat(tuning.winner())
        .hasToString("shape=cuda,group_size=256,lanes_per_thread=2,LOAD_FLAVOUR=0")
        .isEqualTo(loaded.kernel(Role.HONEST).shape.variant());
    assertThat(tuning.candidates())
        .hasSize(11)
        .filteredOn(candidate -> candidate.mhashPerS() == null)
        .map(candidate -> candidate.dropped().replaceFirst(":.*", ""))
        .containsExactly("verify warp 0 (standalone)", "refused");
  }

  @Test
  void aSearchGoesOnAfterEachFaultAndKeepsItsEarlierGains(@TempDir Path folder) throws IOException {
    Pack pack =
        edited(
                folder,
                shape -> {
                  ObjectNode tuning = shape.putObject("tuning");
                  tuning.putArray("lanes_per_thread").add(2);
                  tuning.putArray("group_size").add(64).add(512).add(256);
                })
            .pack;
    device.launchNanos =
        source -> {
          if (source.contains("#define GROUP_SIZE 64")
              || source.contains("#define GROUP_SIZE 512")) {
            throw new StoppedException("illegal address");
          }
          return 200_000_000L
              - (source.contains("#define LANES_PER_THREAD 2") ? 20_000_000 : 0)
              - (source.contains("#define GROUP_SIZE 256") ? 20_000_000 : 0);
        };
    List<TuningState> states = new ArrayList<>(List.of(TuningState.START));
    Supplier<Tuning> inANewProcess =
        () -> {
          LoadedPack fresh = new LoadedPack(loaded.openDevice, pack, null);
          Gate.Verified gated = Gate.check(fresh, Role.HONEST).kernel().orElseThrow();
          return new Tuner(gated, 4, new TuningLimit(1000, true), false)
              .resume(states.getLast().afterFault("it crashed"), states::add);
        };

    assertThatThrownBy(inANewProcess::get).hasMessage("illegal address");
    assertThatThrownBy(inANewProcess::get).hasMessage("illegal address");
    Tuning tuning = inANewProcess.get();

    assertThat(tuning.chosen()).isEqualTo("shape=cuda,group_size=256,lanes_per_thread=2");
    assertThat(tuning.candidates())
        .hasSize(5)
        .filteredOn(candidate -> "it crashed".equals(candidate.dropped()))
        .map(Tuning.Candidate::variant)
        .containsExactly(
            "shape=cuda,group_size=64,lanes_per_thread=2",
            "shape=cuda,group_size=512,lanes_per_thread=2");
  }

  @Test
  void withNoTimeEveryCandidateIsRecordedAndTheDefaultStays() {
    Tuning tuning = tune(0);
    assertThat(tuning.chosen()).isEqualTo(tuning.candidates().getFirst().variant());
    assertThat(tuning.candidates())
        .hasSize(11)
        .filteredOn(candidate -> candidate.skipped() != null)
        .hasSize(10);
  }
}
