package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceChoiceTest {
  private static final DeviceInfo CARD =
      TestDevices.info(Lane.Name.CUDA, 0, "H100", DeviceInfo.Kind.GPU);
  private static final DeviceInfo RADEON =
      TestDevices.info(Lane.Name.OPENCL, 0, "Radeon", DeviceInfo.Kind.GPU);
  private static final DeviceInfo CPU =
      TestDevices.info(Lane.Name.OPENCL, 0, "PoCL", DeviceInfo.Kind.CPU);
  private static final DeviceInfo ONBOARD =
      TestDevices.with(TestDevices.with(RADEON, "name", "Onboard"), "integrated", true);
  private static final Lane NO_CUDA = new Listed(Lane.Listing.absent("no libcuda."));
  private static final DeviceChoice AUTO = new DeviceChoice(null, List.of(), false);
  private static final Optional<String> GPU_SEEN = Optional.of("/dev/nvidia0 exists");

  private record Listed(Listing list) implements Lane {
    @Override
    public List<Dependency> tools() {
      return List.of();
    }

    @Override
    public Device open(DeviceInfo device) {
      throw new AssertionError("choosing opens nothing");
    }
  }

  private static Lane lane(DeviceInfo... devices) {
    return new Listed(Lane.Listing.of(List.of(devices)));
  }

  @Test
  void autoTakesCudaThenOpenCl() {
    assertThat(AUTO.resolve(lane(CARD), lane(RADEON), GPU_SEEN)).containsExactly(CARD);
    assertThat(AUTO.resolve(NO_CUDA, lane(RADEON), GPU_SEEN)).containsExactly(RADEON);
    assertThat(AUTO.resolve(NO_CUDA, lane(CPU), Optional.empty())).containsExactly(CPU);
  }

  @Test
  void withNoNumberThePlugInCardIsTakenAndTheOtherGpuNamed() {
    Lane both = lane(ONBOARD, numbered(RADEON, 1), numbered(CPU, 2));
    DeviceInfo chosen = AUTO.resolve(NO_CUDA, both, GPU_SEEN).getFirst();
    assertThat(chosen.number()).isEqualTo("opencl 1");
    assertThat(chosen.notes()).singleElement().asString().endsWith("pass --device 0 for Onboard.");
    assertThat(new DeviceChoice(null, List.of(0), false).resolve(NO_CUDA, both, GPU_SEEN))
        .containsExactly(ONBOARD);
    assertThat(AUTO.resolve(NO_CUDA, lane(ONBOARD, numbered(CPU, 1)), GPU_SEEN))
        .containsExactly(ONBOARD);
  }

  @Test
  void anIntegratedCudaGpuYieldsToAPlugInCardOnEitherLane() {
    DeviceInfo integrated = TestDevices.with(CARD, "integrated", true);
    assertThat(AUTO.resolve(lane(integrated, numbered(CARD, 1)), lane(RADEON), GPU_SEEN))
        .containsExactly(numbered(CARD, 1));
    assertThat(AUTO.resolve(lane(integrated), lane(RADEON), GPU_SEEN)).containsExactly(RADEON);
    DeviceInfo twin = TestDevices.with(RADEON, "features", List.of(Feature.OPENCL_NVIDIA));
    assertThat(AUTO.resolve(lane(integrated), lane(twin), GPU_SEEN)).containsExactly(integrated);
  }

  @Test
  void aCardThatNoDriverListsIsNotReplacedByTheProcessorsGraphics(@TempDir Path root)
      throws IOException {
    GpuHardware hardware = new GpuHardware(root);
    Path slot = Files.createDirectories(root.resolve("sys/bus/pci/devices/0000:03:00.0"));
    Files.writeString(slot.resolve("class"), "0x030000\n");
    Files.writeString(slot.resolve("vendor"), "0x1002\n");
    DeviceInfo apu = TestDevices.with(ONBOARD, "features", List.of(Feature.OPENCL_AMD));
    assertThatNoException().isThrownBy(() -> AUTO.requireNoBetterCard(apu, hardware));

    Files.writeString(slot.resolve("vendor"), "0x10de\n");
    assertThatThrownBy(() -> AUTO.requireNoBetterCard(apu, hardware))
        .hasMessageContainingAll("NVIDIA card at PCI 0000:03:00.0", "Onboard", "--device 0");
    assertThatNoException()
        .isThrownBy(
            () -> new DeviceChoice(null, List.of(0), false).requireNoBetterCard(apu, hardware));
  }

  @Test
  void aBrokenDriverStopsTheRunThoughACpuIsThere() {
    Lane broken = new Listed(Lane.Listing.failing("cuInit failed."));
    assertThatThrownBy(
            () ->
                new DeviceChoice(Lane.Name.OPENCL, List.of(), false)
                    .resolve(broken, lane(CPU), Optional.empty()))
        .hasMessageContaining("cuInit failed");
    assertThatThrownBy(() -> AUTO.resolve(broken, lane(CPU), Optional.empty()))
        .hasMessageContainingAll("unusable", "cuInit failed");
  }

  @Test
  void aCardThatNoDriverListsIsNotReplacedByTheCpu() {
    for (DeviceChoice choice :
        List.of(
            AUTO,
            new DeviceChoice(Lane.Name.OPENCL, List.of(), false),
            new DeviceChoice(null, List.of(0), false))) {
      assertThatThrownBy(() -> choice.resolve(NO_CUDA, lane(CPU), GPU_SEEN))
          .hasMessageContainingAll("/dev/nvidia0", "--lane opencl --device");
    }
    assertThat(
            new DeviceChoice(Lane.Name.OPENCL, List.of(0), false)
                .resolve(NO_CUDA, lane(CPU), GPU_SEEN))
        .containsExactly(CPU);
  }

  @Test
  void aLaneOrNumberThatIsAskedForIsNeverSubstituted() {
    assertThatThrownBy(
            () ->
                new DeviceChoice(Lane.Name.CUDA, List.of(), false)
                    .resolve(NO_CUDA, lane(CPU), Optional.empty()))
        .hasMessage("no CUDA device: no libcuda.");
    assertThatThrownBy(
            () ->
                new DeviceChoice(null, List.of(1), false)
                    .resolve(lane(CARD), lane(RADEON, CPU), GPU_SEEN))
        .hasMessageContainingAll("no CUDA device 1", "0 for H100");
  }

  @Test
  void anotherLanesDeviceMatchesOnlyByIdentity() {
    assertThat(lane(RADEON, CPU).find(CARD)).isEmpty();
    DeviceInfo twin = identified(RADEON, "aa", "0000:01:00.0");
    assertThat(
            lane(identified(RADEON, "bb", "0000:02:00.0"), twin).find(identified(CARD, "aa", null)))
        .contains(twin);
    assertThat(lane(twin).find(identified(CARD, "cc", "0000:01:00.0"))).contains(twin);
  }

  @Test
  void slicesOfOneBoardAreNotTheSameCard() {
    DeviceInfo slice = TestDevices.with(identified(CARD, "aa", "0000:01:00.0"), "mig_slice", true);
    assertThat(lane(identified(RADEON, "bb", "0000:01:00.0")).find(slice)).isEmpty();
  }

  @Test
  void autoTakesACardWithoutACompilerThroughOpenClAndSaysSo() {
    DeviceInfo bare = TestDevices.with(identified(CARD, "aa", null), "compiler", null);
    Lane openCl =
        lane(
            identified(RADEON, "bb", null),
            identified(TestDevices.with(RADEON, "index", 1), "aa", null));
    DeviceInfo chosen = AUTO.resolve(lane(bare), openCl, GPU_SEEN).getFirst();
    assertThat(chosen.number()).isEqualTo("opencl 1");
    assertThat(chosen.notes()).singleElement().asString().contains("through OpenCL");
    assertThat(AUTO.resolve(lane(bare), lane(RADEON, CPU), GPU_SEEN))
        .as("never another device")
        .containsExactly(bare);
    assertThat(
            new DeviceChoice(Lane.Name.CUDA, List.of(), false)
                .resolve(lane(bare), openCl, GPU_SEEN))
        .containsExactly(bare);
  }

  @Test
  void allIsEveryDeviceOfOneLane() {
    DeviceChoice all = new DeviceChoice(null, List.of(), true);
    DeviceInfo second = TestDevices.with(CARD, "index", 1);
    assertThat(all.resolve(lane(CARD, second), lane(CPU), GPU_SEEN)).containsExactly(CARD, second);
    assertThatThrownBy(() -> all.resolve(NO_CUDA, lane(CPU), GPU_SEEN))
        .hasMessageContaining("unusable");
  }

  @Test
  void hardwareIsSeenByDeviceNodeOrPciClass(@TempDir Path root) throws IOException {
    Path slot = Files.createDirectories(root.resolve("sys/bus/pci/devices/0000:03:00.0"));
    Files.writeString(slot.resolve("vendor"), "0x1002\n");
    Files.writeString(slot.resolve("class"), "0x040300\n");
    Files.createFile(Files.createDirectory(root.resolve("dev")).resolve("nvidiactl"));
    assertThat(new GpuHardware(root).evidence()).isEmpty();
    Files.writeString(slot.resolve("class"), "0x120000\n");
    assertThat(new GpuHardware(root).evidence()).contains("AMD card at PCI 0000:03:00.0");
    Files.createFile(root.resolve("dev/nvidia3"));
    assertThat(new GpuHardware(root).evidence()).contains("/dev/nvidia3 exists");
  }

  private static DeviceInfo numbered(DeviceInfo device, int index) {
    return TestDevices.with(device, "index", index);
  }

  private static DeviceInfo identified(DeviceInfo device, String uuid, String pciAddress) {
    return TestDevices.with(TestDevices.with(device, "uuid", uuid), "pci_address", pciAddress);
  }
}
