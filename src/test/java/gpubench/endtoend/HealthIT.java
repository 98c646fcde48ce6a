package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The health check on real OpenCL, and on a simulated card with each kind of fault. */
class HealthIT {
  private static final String BRIEF = "health --json --seconds 0.1";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"panama", "jni"})
  void aCpuIsHealthyAndWhatCannotBeReadIsUnknown(String binding) throws Exception {
    JsonNode health = Cli.onPocl(folder).run(BRIEF + " --binding " + binding).expect(0).json();
    assertThat(health.get("verdict").asText()).isEqualTo("healthy");
    assertThat(namesWith("pass", health)).containsExactly("memory", "hashes", "transfer");
    assertThat(namesWith("unknown", health)).hasSize(10);
    assertThat(health.at("/memory/tested_mib").asLong())
        .isBetween(1L, health.at("/memory/total_mib").asLong() / 3);
    assertThat(health.at("/bandwidth/gb_per_s").asDouble()).isPositive();
    assertThat(health.get("bandwidth").has("peak_gb_per_s")).isFalse();
    assertThat(Cli.gpubench(folder).run("verify .").expect(0).out()).contains("verdict healthy");
  }

  @Test
  void twoOfThreeSoundCardsFallShortOnlyOfAPeakThatNoSimulationReaches() throws Exception {
    JsonNode cards = simulated("--devices 3 --retired-pages 5", " --device 2,0 --binding jni", 4);
    assertThat(cards.valueStream().map(card -> card.at("/device/index").asInt()))
        .containsExactly(2, 0);
    for (JsonNode health : cards) {
      assertThat(health.get("verdict").asText()).isEqualTo("degraded");
      assertThat(health.at("/bandwidth/peak_gb_per_s").asDouble())
          .isCloseTo(3352.32, Offset.offset(0.01));
      assertThat(health.at("/memory/tested_mib").asInt()).isBetween(30, 32);
      assertThat(namesWith("warn", health)).contains("bandwidth");
      assertThat(namesWith("pass", health))
          .contains("memory", "hashes", "temperature", "clocks", "power-limit", "ecc")
          .contains("retired-pages", "remapped-rows", "pcie-link", "other-users");
    }
    assertThat(Folders.list(folder, "health-*")).hasSize(2);
  }

  @Test
  void aCardThatIsLimitedInEveryWayIsDegraded() throws Exception {
    JsonNode health =
        simulated(
            "--bus-bits 0 --throttle --other-process --ecc-rising --pcie-lanes 4 --slow-copies",
            "",
            4);
    assertThat(namesWith("warn", health))
        .containsExactly(
            "temperature", "power-limit", "ecc", "pcie-link", "transfer", "other-users");
    assertThat(namesWith("unknown", health)).contains("bandwidth", "clocks");
    assertThat(health.get("conclusion").asText())
        .contains("UUID GPU-", "to be degraded", "350 W, where the default is 700", "PCIe 5 x4");
  }

  @Test
  void aRateThatFallsUnderLoadDoesNotPass() throws Exception {
    JsonNode health =
        Cli.onCudaSim(folder, "--memory-mib", "32", "--fade", "--power-brake")
            .run("health --json --seconds 11")
            .expect(4)
            .json();
    assertThat(detailOf("steady-rate", health)).contains("lower at the end");
    assertThat(detailOf("clocks", health)).contains("slowed under load by: power brake");
  }

  @Test
  void stuckBitsAreCountedAndLocated() throws Exception {
    JsonNode health = simulated("--flip-bit", "", 1);
    // One bit in each KiB is stuck, and so is wrong in one of two complementary patterns.
    assertThat(health.at("/memory/errors").asLong())
        .isEqualTo(1024 * health.at("/memory/tested_mib").asLong());
    assertThat(health.at("/memory/first_errors"))
        .hasSize(8)
        .allMatch(error -> error.get("wrong_bits").size() == 1);
    assertThat(namesWith("fail", health)).contains("memory", "hashes");
    assertThat(health.get("conclusion").asText())
        .containsPattern("to be faulty.* 0x\\w+ had bit \\d+ wrong");
  }

  @Test
  void oneBadWordIsFoundAtItsAddress() throws Exception {
    JsonNode memory = simulated("--flip-bit --flip-one-word", "", 1).get("memory");
    long address = (memory.get("tested_mib").asLong() << 20) / 3 / 8 * 8;
    assertThat(memory.at("/first_errors/0/address").asText())
        .isEqualTo("0x" + Long.toHexString(address));
    assertThat(memory.get("errors").asInt()).isEqualTo(2);
  }

  @Test
  void twoAddressesOfOneCellAreAnAddressFault() throws Exception {
    assertThat(detailOf("memory", simulated("--alias-page", "", 1)))
        .containsPattern("0x\\w+ returned the data of 0x\\w+ \\(an address fault\\)");
  }

  @Test
  void theDriversRecordsAndBadCopiesMakeACardFaultyWhoseMemoryPasses() throws Exception {
    JsonNode health =
        simulated("--ecc-uncorrected 2 --retired-pages 61 --remap-failure --corrupt-copies", "", 1);
    assertThat(namesWith("fail", health))
        .contains("ecc", "retired-pages", "remapped-rows", "transfer");
    assertThat(namesWith("pass", health)).contains("memory");
    assertThat(detailOf("retired-pages", health)).contains("61 memory pages");
  }

  @ParameterizedTest
  @CsvSource({
    "--fail-launch 6, CUDA_ERROR_LAUNCH_FAILED",
    "--fail-launch 6 --launch-error 214, ECC",
    "--hang-launch 6, the device hung"
  })
  void aCardThatFailsPartWayIsFaultyAndKeepsItsFindings(String fault, String cause)
      throws Exception {
    JsonNode health = simulated(fault + " --remap-failure", "", 1);
    assertThat(health.get("status").asText()).isEqualTo("complete");
    assertThat(health.at("/memory/patterns").asInt()).isEqualTo(2);
    assertThat(namesWith("fail", health)).containsExactly("memory", "remapped-rows");
    assertThat(detailOf("memory", health)).contains(cause).doesNotContain("pack");
    assertThat(detailOf("hashes", health)).contains("not reached");
  }

  @Test
  void aFailureThatIsNotTheDevicesGivesNoVerdict() throws Exception {
    Cli.Result result =
        Cli.onPocl(folder).with("POCL_EXTRA_BUILD_FLAGS", "-Dwrite_pattern=+").run(BRIEF).expect(2);
    assertThat(result.json().has("verdict")).isFalse();
    assertThat(result.json().get("conclusion").asText()).contains("there is no verdict");
  }

  @Test
  void aRunTakesAListOfDevices() throws Exception {
    JsonNode runs =
        Cli.onCudaSim(folder, "--devices", "3")
            .run(
                "run --pack tiny-mh --device 0,2 --json --quick --minutes 0.001 --batches 1"
                    + " --pack2 none --sweep none --no-compile-times --no-ceiling --tune none")
            .expect(0)
            .json();
    assertThat(runs.valueStream().map(run -> run.get("label").asText()))
        .containsExactly("simulated-gpu-cuda-sim-0", "simulated-gpu-cuda-sim-2");
    assertThat(runs.at("/0/options/device").asText()).isEqualTo("0,2");
    assertThat(folder.resolve("results.md")).content().contains(" #0 ", " #2 ");
  }

  private JsonNode simulated(String faults, String options, int status) throws Exception {
    return Cli.onCudaSim(folder, ("--memory-mib 32 " + faults).split(" ", -1))
        .run(BRIEF + options)
        .expect(status)
        .json();
  }

  private static List<String> namesWith(String result, JsonNode health) {
    return health
        .get("checks")
        .valueStream()
        .filter(check -> check.get("result").asText().equals(result))
        .map(check -> check.get("name").asText())
        .toList();
  }

  private static String detailOf(String name, JsonNode health) {
    return health
        .get("checks")
        .valueStream()
        .filter(check -> check.get("name").asText().equals(name))
        .findFirst()
        .orElseThrow()
        .get("detail")
        .asText();
  }
}
