package gpubench.child.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Role;
import gpubench.testing.FakeDevice;
import gpubench.testing.SilentProgress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateTest {
  private final FakeDevice device = new FakeDevice();

  private Gate.Decision gate(Pack pack) {
    return Gate.check(loaded(pack), Role.HONEST);
  }

  private LoadedPack loaded(Pack pack) {
    return new LoadedPack(
        new OpenDevice(
            device, TestDevices.silent(), new SilentProgress(), new Random(3), device.clock),
        pack,
        null);
  }

  @Test
  void checksEachWarpAloneAndThenFirstInTheMiddleAndLastOfABatch() {
    Gate.Decision verdict = gate(TestPacks.tiny());
    assertThat(verdict.kernel()).isPresent();
    assertThat(verdict.result().lines().getLast()).isEqualTo("OVERALL: PASS (96/96)");
    assertThat(device.launches.subList(device.launches.size() - 6, device.launches.size()))
        .map(launch -> Text.hex(launch.firstNonce()) + " x" + launch.count())
        .containsExactly(
            "0000000000001000 x32",
            "0000000100000000 x32",
            "ffffffffffffffe0 x32",
            "0000000000001000 x512",
            "00000000ffffff00 x512",
            "fffffffffffffe00 x512");
  }

  @Test
  void aBatchThatWritesNothingCannotPassOnTheStandaloneRunsHashes() {
    device.writesNothing = launch -> launch.firstNonce() == 4096 && launch.count() > 32;
    Gate.Decision verdict = gate(TestPacks.tiny());
    assertThat(verdict.kernel()).isEmpty();
    assertThat(verdict.result().lines())
        .contains(
            "verify warp 0 (in batch): FAIL (nonce 0000000000001000: expected 070ca80648984c72, got"
                + " deadbeefdeadbeef)",
            "OVERALL: FAIL (64/96)");
  }

  @Test
  void aDatasetWhoseBuildRanOutOfMemoryIsFreedAndBuiltAgain() {
    LoadedPack loaded = loaded(TestPacks.tiny());
    device.fillLacksMemory = true;
    assertThatThrownBy(() -> loaded.reserve(4)).hasMessageContaining("put off");
    assertThat(device.openBuffers).as("the cache alone").isOne();
    device.fillLacksMemory = false;
    assertThat(Gate.check(loaded, Role.HONEST).kernel()).isPresent();
  }

  @Test
  void oneWrongBitOfOneHashFails() {
    device.wrongNonce = nonce -> nonce == -1;
    assertThat(gate(TestPacks.tiny()).result().lines().getLast())
        .isEqualTo("OVERALL: FAIL (95/96)");
  }

  @Test
  void oneWrongCacheWordFailsThoughTheVectorsPass() {
    device.wrongCacheWord = 262143;
    Gate.Decision verdict = gate(TestPacks.tiny());
    assertThat(verdict.kernel()).isEmpty();
    assertThat(verdict.result().cacheIntact()).isFalse();
    assertThat(verdict.result().firstFailure().orElseThrow())
        .startsWith("cache check: FAIL (word 262143:");
  }

  @Test
  void anyOneWrongDatasetWordFailsAndIsNamed() {
    LoadedPack loaded = loaded(TestPacks.tiny());
    loaded.reserve(4);
    IntStream.concat(
            IntStream.of(256, device.dataset.length - 257),
            new Random(12).ints(6, 0, device.dataset.length))
        .forEach(
            word -> {
              device.dataset[word] ^= 1 << word;
              assertThat(Gate.check(loaded, Role.HONEST).result().firstFailure().orElseThrow())
                  .startsWith("dataset self-test: FAIL (word " + word + ": expected");
              device.dataset[word] ^= 1 << word;
            });
  }

  @Test
  void aSizeThatWasAskedForHasItsOwnWordsAndHashesChecked() {
    Gate.Decision verdict = Gate.check(loaded(TestPacks.tiny()), Role.HONEST, 2);
    assertThat(verdict.result().lines())
        .contains(
            "dataset self-test at 2 MiB: PASS (all 524288 words)",
            "verify warp 1 (in batch) at 2 MiB: PASS (nonce 0000000100000000 at 256 of 512)",
            "OVERALL: PASS (96/96)");
  }

  @Test
  void aKernelThatIsWrongOnlyAtTheSizeThatWasAskedForFails() {
    Pack pack = TestPacks.tiny();
    gate(pack);
    int launchesAtItsOwnSize = device.launches.size();
    device.launches.clear();
    device.writesNothing = _ -> device.launches.size() > launchesAtItsOwnSize;
    Gate.Decision verdict = Gate.check(loaded(pack), Role.HONEST, 2);
    assertThat(verdict.kernel()).isEmpty();
    assertThat(verdict.result().firstFailure().orElseThrow())
        .startsWith("verify warp 0 (standalone) at 2 MiB: FAIL");
  }

  @Test
  void aMemoryCheckThatDoesNoWorkCannotPass() {
    device.checkWritesNothing = true;
    assertThat(gate(TestPacks.tiny()).result().firstFailure().orElseThrow())
        .contains("failed the device's own check");
  }

  @Test
  void aManifestThatDescribesAnotherProgramFailsBeforeAnythingIsTimed(@TempDir Path folder)
      throws IOException {
    TestPacks.edit(
        TestPacks.copyOfTiny(folder),
        "pack.json",
        "\"program_seed\": \"tiny\"",
        "\"program_seed\": \"other\"");
    assertThat(gate(Packs.inFolder(folder)).result().firstFailure().orElseThrow())
        .startsWith("CPU reference: FAIL");
  }
}
