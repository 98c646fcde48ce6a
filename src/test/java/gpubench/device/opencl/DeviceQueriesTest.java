package gpubench.device.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Handle;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceQueriesTest {
  @Test
  void anAmdCardGoesByItsBoardNameAndGetsThePermute() {
    DeviceInfo card =
        describe(
            "gfx942:sramecc+:xnack-",
            4,
            "cl_khr_fp64 cl_amd_device_attribute_query cl_khr_subgroups");
    assertThat(card.title()).isEqualTo("Board (gfx942:sramecc+:xnack-)");
    assertThat(card.features()).containsExactly(Feature.OPENCL, Feature.OPENCL_AMD);
    assertThat(card.pciAddress()).isEqualTo("0000:c2:00.1");
    assertThat(describe("Hawaii", 4, "cl_amd_device_attribute_query").features())
        .containsExactly(Feature.OPENCL);
  }

  @Test
  void anNvidiaCardHasTheIdentityThatCudaGivesIt() {
    DeviceInfo card =
        describe(
            "NVIDIA H100",
            4,
            "cl_nv_device_attribute_query cl_khr_device_uuid cl_khr_pci_bus_info");
    assertThat(card.features()).containsExactly(Feature.OPENCL, Feature.OPENCL_NVIDIA);
    assertThat(card.uuid()).isEqualTo("ab".repeat(16));
    assertThat(card.pciAddress()).isEqualTo("0000:c1:00.0");
  }

  @Test
  void onlyTheShuffleExtensionItselfCounts() {
    assertThat(describe("x", 4, "cl_khr_subgroup_shuffle_relative").features())
        .containsExactly(Feature.OPENCL);
    assertThat(describe("x", 4, "cl_khr_subgroup_shuffle").features())
        .contains(Feature.OPENCL_SUB_GROUP_SHUFFLE);
  }

  @Test
  void onlySubGroupShufflesTakeALanguageNewerThan12() {
    assertThat(queries("x", 4, "").language()).isEqualTo("CL1.2");
    assertThat(queries("x", 4, "cl_khr_subgroup_shuffle").language()).isEqualTo("CL3.0");
    assertThat(queries("x", 4, "cl_khr_subgroup_shuffle cl_nv_device_attribute_query").language())
        .isEqualTo("CL1.2");
  }

  @Test
  void aDeviceOfEveryTypeIsNoGpu() {
    assertThat(describe("Simulator", 15, "").title()).isEqualTo("Simulator (not a GPU)");
    assertThat(describe("Host", 3, "").title()).isEqualTo("Host (CPU)");
  }

  @Test
  void aContainersLimitCapsTheHostMemory(@TempDir Path root) throws IOException {
    Files.writeString(
        Files.createDirectories(root.resolve("proc")).resolve("meminfo"),
        "MemFree: 1 kB\nMemAvailable:    8 kB\n");
    Path cgroup = Files.createDirectories(root.resolve("sys/fs/cgroup"));
    Files.writeString(cgroup.resolve("memory.max"), "max\n");
    Files.writeString(cgroup.resolve("memory.stat"), "anon 1000\nfile 3000\n");
    assertThat(HugePages.available(root)).isEqualTo(8192);
    Files.writeString(cgroup.resolve("memory.max"), "5000\n");
    assertThat(HugePages.available(root)).isEqualTo(4000);
  }

  private static DeviceInfo describe(String name, int type, String extensions) {
    return queries(name, type, extensions).describe("panama", 0);
  }

  private static DeviceQueries queries(String name, int type, String extensions) {
    Map<Integer, byte[]> answers =
        Map.of(
            0x1000,
            Arrays.copyOf(new byte[] {(byte) type}, 8),
            0x102B,
            (name + "\0").getBytes(UTF_8),
            0x102F,
            "OpenCL 3.0 test\0".getBytes(UTF_8),
            0x1030,
            (extensions + "\0").getBytes(UTF_8),
            0x4038,
            "Board\0".getBytes(UTF_8),
            0x4037,
            HexFormat.of().parseHex("01" + "00".repeat(20) + "c20001"),
            0x106A,
            HexFormat.of().parseHex("ab".repeat(16)),
            0x410F,
            HexFormat.of().parseHex("00000000c10000000000000000000000"));
    OpenClApi api =
        (OpenClApi)
            Proxy.newProxyInstance(
                OpenClApi.class.getClassLoader(),
                new Class<?>[] {OpenClApi.class},
                (_, _, arguments) -> answers.getOrDefault(arguments[1], new byte[8]));
    return new DeviceQueries(api, new Handle() {});
  }
}
