package gpubench.child.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Handle;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceQueriesTest {
  private static final String NODES = "sys/class/kfd/kfd/topology/nodes/";

  @TempDir Path root;

  @Test
  void anAmdCardGoesByItsBoardNameAndGetsThePermute() {
    DeviceInfo card =
        describe(
            "gfx942:sramecc+:xnack-",
            4,
            "cl_khr_fp64 cl_amd_device_attribute_query cl_khr_subgroups");
    assertThat(card.title()).isEqualTo("Board (gfx942:sramecc+:xnack-)");
    assertThat(card.features()).containsExactly(Feature.OPENCL, Feature.OPENCL_AMD);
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
  void onlyACpusCacheIsTakenForTheLast() {
    assertThat(describe("NVIDIA A100", 4, "cl_nv_device_attribute_query").cacheKib()).isZero();
    assertThat(describe("Host", 2, "").cacheKib()).isEqualTo(3024);
  }

  @Test
  void amdCardsAtOneLocationGetTheDomainsOfTheirNodesAndTheLastCache() throws IOException {
    write(NODES + "0/properties", "simd_count 0\nlocation_id 0\ndomain 0\n");
    node(2, 7, 0xc201);
    node(10, 3, 0xc201);
    assertThat(amdCards(2, Map.of()))
        .map(DeviceInfo::pciAddress, DeviceInfo::cacheKib)
        .containsExactly(tuple("0007:c2:00.1", 262144L), tuple("0003:c2:00.1", 262144L));
  }

  @Test
  void anAmdCardThatCouldBeEitherOfTwoHasNoAddress() throws IOException {
    node(1, 0, 0xc201);
    node(2, 1, 0xc201);
    assertThat(
            Stream.of(amdCards(1, Map.of()), amdCards(2, Map.of("ROCR_VISIBLE_DEVICES", "1,0")))
                .flatMap(List::stream))
        .hasSize(3)
        .allMatch(card -> card.pciAddress() == null)
        .allMatch(card -> card.notes().getFirst().contains("sensors are not read"));
  }

  @Test
  void aContainerThatSeesOneNodeGetsThatDomain() throws IOException {
    write(NODES + "1/properties", "");
    node(2, 1, 0xc201);
    assertThat(amdCards(1, Map.of("ROCR_VISIBLE_DEVICES", "0")).getFirst().pciAddress())
        .isEqualTo("0001:c2:00.1");
  }

  @Test
  void aPartitionDoesNotGetItsBoardsSensors() throws IOException {
    node(1, 0, 0xc200);
    node(2, 0, 0xc201);
    assertThat(amdCards(1, Map.of()).getFirst().pciAddress()).isNull();
  }

  @Test
  void withNoTopologyOnlyALoneCardOnTheBusCounts() throws IOException {
    write("sys/bus/pci/devices/0000:c2:00.1/vendor", "0x8086\n");
    write("sys/bus/pci/devices/0002:c2:00.1/vendor", "0x1002\n");
    assertThat(amdCards(1, Map.of()))
        .map(DeviceInfo::pciAddress, DeviceInfo::cacheKib)
        .containsExactly(tuple("0002:c2:00.1", 0L));
    write("sys/bus/pci/devices/0003:c2:00.1/vendor", "0x1002\n");
    assertThat(amdCards(1, Map.of()).getFirst().pciAddress()).isNull();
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

  @ParameterizedTest
  @CsvSource({
    "gfx1036,true",
    "gfx90c:xnack-,true",
    "gfx1151,true",
    "gfx1030,false",
    "gfx90a,false"
  })
  void anApuIsIntegratedThoughItsDriverReportsNoUnifiedMemory(String name, boolean integrated) {
    assertThat(describe(name, 4, "cl_amd_device_attribute_query").integrated())
        .isEqualTo(integrated);
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }

  private void node(int number, int domain, int location) throws IOException {
    write(
        NODES + number + "/properties",
        "cpu_cores_count 0\nsimd_count 1216\nlocation_id "
            + location
            + "\ndomain "
            + domain
            + "\n");
    List<Integer> sizes = List.of(32, 4096, 262144);
    for (int level = 1; level <= 3; level++) {
      write(
          NODES + number + "/caches/" + level + "/properties",
          "level " + level + "\nsize " + sizes.get(level - 1) + "\ncache_line_size 128\n");
    }
  }

  private List<DeviceInfo> amdCards(int count, Map<String, String> environment) {
    List<DeviceQueries> all =
        Collections.nCopies(count, queries("gfx942", 4, "cl_amd_device_attribute_query"));
    return IntStream.range(0, count)
        .mapToObj(i -> DeviceQueries.describe(all, i, "panama", new KfdTopology(environment, root)))
        .toList();
  }

  private DeviceInfo describe(String name, int type, String extensions) {
    return DeviceQueries.describe(
        List.of(queries(name, type, extensions)), 0, "panama", new KfdTopology(Map.of(), root));
  }

  private static DeviceQueries queries(String name, int type, String extensions) {
    Map<Integer, byte[]> answers =
        Map.of(
            0x1000,
            Arrays.copyOf(new byte[] {(byte) type}, 8),
            0x101E,
            HexFormat.of().parseHex("00402f0000000000"),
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
