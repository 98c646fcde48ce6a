package gpubench.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Failure;
import gpubench.device.DeviceInfo;
import gpubench.device.Handle;
import gpubench.device.Lane;
import gpubench.device.cuda.NvmlApi;
import gpubench.testing.TestDevices;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SensorsTest {
  private static final DeviceInfo CARD =
      TestDevices.with(
          TestDevices.with(
              TestDevices.info(Lane.Name.CUDA, 0, "Card", DeviceInfo.Kind.GPU),
              "uuid",
              "ab".repeat(16)),
          "pci_address",
          "0000:03:00.0");

  @TempDir Path root;
  private final Map<String, Object> nvml =
      new HashMap<>(
          Map.of(
              "nvmlDeviceGetHandleByUUID",
              new Handle() {},
              "nvmlDeviceGetClockInfo",
              1500,
              "nvmlDeviceGetTemperature",
              60,
              "nvmlDeviceGetPowerUsage",
              300_500,
              "nvmlDeviceGetEnforcedPowerLimit",
              700_000,
              "nvmlDeviceGetMemoryInfo",
              1L << 30,
              "nvmlDeviceGetTotalEnergyConsumption",
              9_000L,
              "nvmlDeviceGetComputeRunningProcesses",
              3,
              "nvmlDeviceGetCurrentClocksEventReasons",
              0x23L,
              "nvmlDeviceGetCurrentClocksThrottleReasons",
              0x23L));

  private Reading read(DeviceInfo device) {
    return Sensors.of(device, () -> TestDevices.answering(NvmlApi.class, nvml), root)
        .orElseThrow()
        .read();
  }

  private static Reading power(Double watts, Double joules, List<String> reasons) {
    return new Reading(null, null, null, watts, null, null, joules, null, reasons);
  }

  @Test
  void nvmlsUnitsAreConvertedAndIdlingIsNoThrottling() {
    assertThat(read(CARD))
        .isEqualTo(
            new Reading(
                1500.0, 1500.0, 60.0, 300.5, 700.0, 1024.0, 9.0, 2, List.of("temperature")));
  }

  @ParameterizedTest
  @CsvSource({
    "Temperature,celsius",
    "PowerUsage,watts",
    "EnforcedPowerLimit,power_limit_watts",
    "MemoryInfo,memory_used_mib",
    "TotalEnergyConsumption,energy_counter_joules",
    "ComputeRunningProcesses,other_processes",
    "CurrentClocksEventReasons,nothing"
  })
  void oneRefusedSensorIsAbsentAndCostsNoOther(String query, String field) {
    JsonNode expected = ((ObjectNode) Json.tree(read(CARD))).without(field);
    nvml.put("nvmlDeviceGet" + query, Failure.UNAVAILABLE.error("not supported"));
    assertThat(Json.tree(read(CARD))).isEqualTo(expected);
  }

  @Test
  void aSliceIsNotCreditedWithTheBoardsPowerAndHiddenProcessesAreNotNone() {
    nvml.put("nvmlDeviceGetComputeRunningProcesses", 0);
    assertThat(read(TestDevices.with(CARD, "mig_slice", true)))
        .extracting("watts", "powerLimitWatts", "energyCounterJoules", "otherProcesses")
        .containsOnlyNulls();
  }

  @Test
  void amdgpusFilesAreFoundByPciAddress() throws IOException {
    Path card = root.resolve("sys/bus/pci/devices/0000:03:00.0");
    Files.createDirectories(card.resolve("hwmon/hwmon4"));
    for (Map.Entry<String, String> file :
        Map.of(
                "vendor",
                "0x1002",
                "mem_info_vram_used",
                "2097152",
                "hwmon/hwmon4/freq1_input",
                "2100000000",
                "hwmon/hwmon4/temp1_input",
                "61000",
                "hwmon/hwmon4/power1_average",
                "",
                "hwmon/hwmon4/power1_input",
                "412000000")
            .entrySet()) {
      Files.writeString(card.resolve(file.getKey()), file.getValue() + "\n");
    }
    assertThat(read(CARD))
        .isEqualTo(new Reading(2100.0, null, 61.0, 412.0, null, 2.0, null, null, null));
  }

  @Test
  void energyComesFromTheCounterAndTheLogStaysBounded() {
    StepLog log = new StepLog("test", power(70.0, 0.0, null), 5, power(70.0, 100.0, null));
    for (int i = 0; i < 10_000; i++) {
      log.add(5 + i / 1000.0, power(250.0, null, i % 4 == 0 ? List.of("power cap") : List.of()));
    }
    log.end(15, power(70.0, 3100.0, null));
    Telemetry telemetry = log.summary(2_000_000_000L);
    assertThat(telemetry)
        .extracting("meanWatts", "joulesPerMhash", "energyFrom", "throttled", "throttledShare")
        .containsExactly(300.0, 1.5, "energy counter", true, 0.25);
    assertThat(telemetry.series()).hasSizeBetween(128, 256);
  }

  @Test
  void withoutACounterThePowerSamplesServeAndAShortStepHasNoEnergy() {
    for (double seconds : List.of(10.0, 0.5)) {
      StepLog log = new StepLog("test", power(70.0, null, null), 0, power(70.0, null, null));
      log.add(0.2, power(200.0, null, null));
      log.end(seconds, power(70.0, null, null));
      assertThat(log.summary(1_000_000_000))
          .extracting("joulesPerMhash", "energyFrom", "throttled")
          .containsExactly(seconds > 1 ? 2.0 : null, "power samples", null);
    }
  }
}
