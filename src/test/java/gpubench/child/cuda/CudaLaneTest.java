package gpubench.child.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaLaneTest {
  @TempDir Path root;
  private final FakeBinding binding = new FakeBinding();

  private Lane.Listing list() {
    return new CudaLane(binding, new Installations(Map.of(), root), null, null).list();
  }

  private String title() {
    return list().devices().getFirst().title();
  }

  @Test
  void aSliceIsNamedAsOneWhicheverLibraryTellsOfIt() {
    assertThat(title()).isEqualTo("NVIDIA H100");
    binding.nvml.put("nvmlDeviceGetMigMode", true);
    assertThat(title()).isEqualTo("NVIDIA H100 (MIG slice)");
    binding.nvml.put("nvmlDeviceGetMigMode", new UnavailableException("no permission"));
    binding.driver.put("cuDeviceGetName", "NVIDIA H100 MIG 1g.10gb");
    assertThat(title()).isEqualTo("NVIDIA H100 MIG 1g.10gb (MIG slice)");
  }

  @Test
  void oneRefusedNvmlQueryCostsNoOther() {
    binding.nvml.put("nvmlDeviceGetHandleByPciBusId", new UnavailableException("no permission"));
    assertThat(list().devices())
        .singleElement()
        .extracting("driver", "migSlice")
        .containsExactly("580.1", false);
  }

  @ParameterizedTest
  @CsvSource({"0,8192", "1,3072"})
  void anIntegratedGpuLeavesTheHostPartOfItsMemory(int integrated, long roomMib)
      throws IOException {
    Files.writeString(
        Files.createDirectories(root.resolve("proc")).resolve("meminfo"),
        "MemAvailable: " + (4 << 20) + " kB\n");
    Path nvrtc = Files.writeString(root.resolve("libnvrtc.so.12"), "12.8");
    binding.driver.put("cuDeviceGetAttribute", integrated);
    binding.driver.put("cuMemGetInfo", 8L << 30);
    CudaLane lane =
        new CudaLane(
            binding,
            new Installations(Map.of("GPUBENCH_NVRTC", nvrtc.toString()), root),
            "sm_90",
            null);
    assertThat(lane.open(lane.list().devices().getFirst()).roomBytes()).isEqualTo(roomMib << 20);
  }

  @Test
  void aBadVariableIsNotHiddenByAFallback() {
    CudaLane lane =
        new CudaLane(
            binding, new Installations(Map.of("GPUBENCH_NVRTC", "/typo"), root), null, null);
    assertThatThrownBy(() -> lane.lacksCompiler(lane.list().devices().getFirst()))
        .hasMessageContaining("GPUBENCH_NVRTC");
  }

  @Test
  void aDriverThatWillNotStartIsNamedByItsFile() {
    binding.driver.put("cuInit", catchThrowable(() -> CudaStatus.check("cuInit", 804)));
    assertThat(list().broken()).isTrue();
    assertThat(list().problem()).contains("/compat/libcuda.so.1", "804");
  }

  @Test
  void aBindingThatFailsBesideADriverIsNoReasonToTakeTheCpu() {
    binding.driver.put("cuInit", new UnavailableException("the native library does not load"));
    assertThat(list().broken()).isTrue();
  }
}
