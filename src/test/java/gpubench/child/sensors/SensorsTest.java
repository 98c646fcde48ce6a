package gpubench.child.sensors;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.cuda.NvmlApi;
import gpubench.child.cuda.NvmlApi.Gauge;
import gpubench.device.DeviceInfo;
import gpubench.device.Handle;
import gpubench.device.Lane;
import gpubench.results.Reading;
import gpubench.results.health.DriverRecords;
import gpubench.results.health.Transfer;
import gpubench.system.error.UnavailableException;
import gpubench.testing.FakeRoot;
import gpubench.testing.TestDevices;
import gpubench.text.Json;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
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

  @BeforeEach
  void addWhatIsNormal() {
    nvml.put("nvmlDeviceGetHandleByPciBusId", new Handle() {});
    nvml.put("nvmlDeviceGetMaxClockInfo", 1500);
    nvml.put("nvmlDeviceGetUtilizationRates", 0);
    nvml.put("nvmlDeviceGetPowerManagementDefaultLimit", 700_000);
  }

  private Reading read(DeviceInfo device) {
    InvocationHandler library =
        (_, method, arguments) -> {
          Gauge gauge = method.getName().equals("read") ? (Gauge) arguments[1] : null;
          Object answer = nvml.get(gauge == null ? method.getName() : gauge.function);
          if (answer instanceof RuntimeException failure) {
            throw failure;
          }
          return gauge == null ? answer : Long.valueOf(((Number) answer).longValue());
        };
    NvmlApi api =
        (NvmlApi)
            Proxy.newProxyInstance(
                NvmlApi.class.getClassLoader(), new Class<?>[] {NvmlApi.class}, library);
    return Sensors.of(device, () -> api, root).orElseThrow().read(true);
  }

  @Test
  void nvmlsUnitsAreConvertedAndIdlingIsNoThrottling() {
    assertThat(read(CARD))
        .isEqualTo(
            new Reading(
                1500.0,
                1500.0,
                60.0,
                300.5,
                700.0,
                1024.0,
                9.0,
                2,
                List.of("clocks set by the owner", "temperature"),
                0.0,
                true,
                new Reading.Normal(1500.0, 1500.0, 700.0)));
  }

  @Test
  void reasonsThatTheHeaderDoesNotExplainAreIgnored() {
    nvml.put("nvmlDeviceGetCurrentClocksEventReasons", ~0x1ffL);
    assertThat(read(CARD).throttleReasons()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"NVIDIA GH200 480GB,", "NVIDIA GB200,", "NVIDIA H200,9", "NVIDIA A100-SXM4-80GB,9"})
  void anEnergyCounterThatIncludesTheCpuIsNotRead(String name, Double joules) {
    assertThat(read(TestDevices.with(CARD, "name", name)))
        .extracting("energyCounterJoules", "watts")
        .containsExactly(joules, 300.5);
  }

  @Test
  void aWholeCardIsFoundByItsAddressAndOnlyFailingThatByItsUuid() {
    Object byUuid =
        nvml.put("nvmlDeviceGetHandleByUUID", new IllegalStateException("starts every card"));
    assertThat(read(CARD).watts()).isEqualTo(300.5);
    nvml.put("nvmlDeviceGetHandleByUUID", byUuid);
    nvml.put("nvmlDeviceGetHandleByPciBusId", new UnavailableException("not found"));
    assertThat(read(CARD).watts()).isEqualTo(300.5);
  }

  @ParameterizedTest
  @CsvSource({
    "Temperature,celsius",
    "PowerUsage,watts",
    "EnforcedPowerLimit,power_limit_watts",
    "MemoryInfo,memory_used_mib",
    "TotalEnergyConsumption,energy_counter_joules",
    "ComputeRunningProcesses,other_processes",
    "UtilizationRates,busy_percent",
    "CurrentClocksEventReasons,nothing"
  })
  void oneRefusedSensorIsAbsentAndCostsNoOther(String query, String field) {
    JsonNode expected = ((ObjectNode) Json.tree(read(CARD))).without(field);
    nvml.put("nvmlDeviceGet" + query, new UnavailableException("not supported"));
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
                "gpu_busy_percent",
                "0",
                "pp_dpm_sclk",
                "0: 500Mhz\n1: 2100Mhz *",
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
        .isEqualTo(
            new Reading(
                2100.0,
                null,
                61.0,
                412.0,
                null,
                2.0,
                null,
                null,
                null,
                0.0,
                null,
                new Reading.Normal(2100.0, null, null)));
    assertThat(read(TestDevices.with(CARD, "integrated", true)).watts())
        .as("an APU's power includes its CPU")
        .isNull();

    Files.writeString(card.resolve("hwmon/hwmon4/temp3_crit"), "105000\n");
    Files.writeString(card.resolve("hwmon/hwmon4/temp3_input"), "90000\n");
    assertThat(read(CARD).throttleReasons()).isNull();
    Files.writeString(card.resolve("hwmon/hwmon4/temp3_input"), "104000\n");
    assertThat(read(CARD).throttleReasons()).containsExactly("temperature");
  }

  @Test
  void anAmdCardsRecordsAndItsLinkToTheHostComeFromSys() throws IOException {
    String slot = "sys/devices/pci0000:00/0000:00:01.1/";
    String board = slot + "0000:01:00.0/";
    String gpu = board + "0000:02:00.0/0000:03:00.0/";
    FakeRoot.write(root, slot + "vendor", "0x1022\n");
    FakeRoot.write(root, slot + "max_link_speed", "8.0 GT/s PCIe\n");
    FakeRoot.write(root, slot + "max_link_width", "8\n");
    for (String inner : List.of(board, board + "0000:02:00.0/", gpu)) {
      boolean edge = inner.equals(board);
      FakeRoot.write(root, inner + "vendor", "0x1002\n");
      FakeRoot.write(root, inner + "max_link_speed", "16.0 GT/s PCIe\n");
      FakeRoot.write(root, inner + "max_link_width", "16\n");
      FakeRoot.write(root, inner + "current_link_speed", edge ? "2.5 GT/s PCIe" : "16.0 GT/s PCIe");
      FakeRoot.write(root, inner + "current_link_width", edge ? "4" : "16");
    }
    Path devices = Files.createDirectories(root.resolve("sys/bus/pci/devices"));
    Files.createSymbolicLink(devices.resolve("0000:03:00.0"), root.resolve(gpu));
    Sensors sensors = Sensors.of(CARD, () -> null, root).orElseThrow();
    assertThat(sensors.link()).contains(new Transfer.Link(1, 4, 3, 8, 16));
    assertThat(sensors.faultRecords()).isEqualTo(DriverRecords.NONE);

    FakeRoot.write(root, gpu + "ras/umc_err_count", "ue: 1\nce: 20\nde: 0\n");
    FakeRoot.write(
        root,
        gpu + "ras/gpu_vram_bad_pages",
        "0x0000000F : 0x00001000 : R\n0x00000020 : 0x00001000 : P\n");
    assertThat(sensors.faultRecords())
        .isEqualTo(
            new DriverRecords(
                new DriverRecords.Ecc(20, 1, null),
                new DriverRecords.Repairs(2, true, false),
                null));
  }
}
