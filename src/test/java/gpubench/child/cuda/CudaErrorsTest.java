package gpubench.child.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import gpubench.device.CardFault;
import gpubench.device.CudaVersion;
import gpubench.device.Device;
import gpubench.device.DriverException;
import gpubench.device.Grid;
import gpubench.device.Handle;
import gpubench.device.Installations;
import gpubench.device.Source;
import gpubench.system.error.CompileException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.UnavailableException;
import gpubench.testing.FakeRoot;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each error code of NVIDIA's libraries gets the advice that follows from its cause. */
class CudaErrorsTest {
  @TempDir Path root;
  private final FakeBinding binding = new FakeBinding();
  private final Map<String, String> environment = new HashMap<>();

  private static Throwable error(int code) {
    return catchThrowable(() -> CudaStatus.check("aCall", code));
  }

  private CudaLane lane() {
    environment.put("GPUBENCH_NVRTC", FakeRoot.write(root, "libnvrtc.so.12", "12.8").toString());
    return new CudaLane(binding, new Installations(environment, root), "sm_90", null);
  }

  private Device open() {
    return lane().open(lane().list().devices().getFirst());
  }

  private void nvmlFails(String call, int code) {
    binding.nvml.put(call, catchThrowable(() -> NvmlApi.Status.check(call, code)));
  }

  private @Nullable String adviceWhenInitGives(int code) {
    binding.driver.put("cuInit", error(code));
    return lane().list().problem();
  }

  @Test
  void aKernelIsBlamedOnlyForWhatAKernelCanCause() {
    assertThat(
            IntStream.rangeClosed(1, 1000)
                .filter(
                    code -> error(code) instanceof DriverException e && e.status().blamesAKernel()))
        .containsExactly(700, 702, 710, 714, 715, 716, 717, 718, 719, 721);
  }

  @ParameterizedTest
  @CsvSource({
    "214, hardware fault",
    "220, NVLink",
    "226, hardware fault",
    "46, compute mode",
    "802, fabricmanager",
    "807, MPS",
    "810, MPS",
    "999, Xid",
    "1234, nvidia-smi"
  })
  void aFaultOfTheCardOrHostKeepsItsAdviceAtEveryCall(int code, String words) {
    Device card = open();
    for (String call : new String[] {"cuModuleLoadData", "cuMemAlloc", "cuCtxSetLimit"}) {
      binding.driver.put(call, error(code));
    }
    binding.driver.put("cuCtxGetLimit", 64L);
    for (Runnable work :
        new Runnable[] {
          () -> card.load(Source.of("a kernel", ""), new byte[1]),
          () -> card.allocate(4),
          () -> card.setL2FetchBytes(32)
        }) {
      assertThatThrownBy(work::run)
          .hasMessageContaining(words)
          .matches(
              e ->
                  e instanceof CardFault
                      || (e instanceof DriverException failed
                          && failed.status().cause().isTheCardOrHost()));
    }
    binding.driver.put("cuDevicePrimaryCtxRetain", error(code));
    assertThatThrownBy(this::open).hasMessageContainingAll("cannot open", words);
    assertThat(adviceWhenInitGives(code)).contains(words);
  }

  @ParameterizedTest
  @CsvSource({"222, no newer than the driver", "221, ptxjitcompiler", "223, CUDA_DISABLE_PTX_JIT"})
  void aRefusedProgramIsACompileErrorWithItsOwnCure(int code, String words) {
    binding.driver.put("cuModuleLoadData", error(code));
    assertThatThrownBy(() -> open().load(Source.of("a kernel", ""), new byte[1]))
        .hasMessageContaining(words)
        .isInstanceOf(CompileException.class);
  }

  @Test
  void noKernelIsBlamedBeforeOneHasRun() {
    assertThat(adviceWhenInitGives(719)).contains("nvidia-smi").doesNotContain("kernel");
  }

  @Test
  void aMismatchBlamesCudaCompatOnlyWhereThatIsLoaded() {
    assertThat(adviceWhenInitGives(803)).contains("cuda-compat");

    Path library = FakeRoot.write(root, "usr/lib/libcuda.so.570.1", "");
    binding.driver.put("path", library.toString());
    assertThat(adviceWhenInitGives(803)).contains("release 580.1").doesNotContain("cuda-compat");

    FakeRoot.write(root, "usr/local/cuda-12.8/compat/libcuda.so.570.1", "");
    assertThat(adviceWhenInitGives(803)).contains("cuda-compat");

    nvmlFails("nvmlInit", 18);
    assertThat(adviceWhenInitGives(803)).contains("Reboot").doesNotContain("cuda-compat");
    assertThat(adviceWhenInitGives(804)).contains("Reboot").doesNotContain("cuda-compat");
  }

  @ParameterizedTest
  @CsvSource({
    "100, 18, Reboot",
    "999, 18, Reboot",
    "100, 9, modprobe",
    "100, 4, /dev/nvidia",
    "304, 17, --gpus all",
    "999, 15, off the bus",
    "100, 999, restart the container"
  })
  void nvmlTellsWhatAVagueCodeMeans(int code, int nvmlCode, String words) {
    nvmlFails("nvmlInit", nvmlCode);
    assertThat(adviceWhenInitGives(code)).contains(words);
    assertThat(lane().tools().get(1).detail()).contains("(" + nvmlCode + ")", words);
  }

  @Test
  void theMachineTellsWhyThereIsNoDevice() throws IOException {
    assertThat(adviceWhenInitGives(100)).doesNotContain("CUDA_VISIBLE_DEVICES");

    FakeRoot.write(root, "dev/nvidiactl", "");
    assertThat(adviceWhenInitGives(999)).contains("/dev/nvidia-uvm is missing");
    FakeRoot.write(root, "dev/nvidia-uvm", "");
    assertThat(adviceWhenInitGives(999)).contains("nvidia_uvm is probably stuck");

    FakeRoot.write(root, "proc/driver/nvidia/gpus/0000:01:00.0/information", "");
    binding.nvml.put("nvmlDeviceGetMigMode", true);
    assertThat(adviceWhenInitGives(100)).contains("MIG mode");

    environment.put("CUDA_VISIBLE_DEVICES", "");
    assertThat(adviceWhenInitGives(100)).contains("CUDA_VISIBLE_DEVICES is ''");

    // Not even root can open a link that leads nowhere.
    Files.createSymbolicLink(root.resolve("dev/nvidia0"), root.resolve("nowhere"));
    assertThat(adviceWhenInitGives(100)).contains("may not open /dev/nvidia0");
  }

  @Test
  void noMemoryAtTheStartMayBeALimitOnAddressSpace() {
    assertThat(adviceWhenInitGives(2)).contains("other work");
    FakeRoot.ulimit(root, "address space", 8L << 30);
    assertThat(adviceWhenInitGives(2)).contains("ulimit -v").doesNotContain("other work");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"cuModuleLoadData", "cuModuleGetFunction", "cuEventCreate", "cuLaunchKernel"})
  void aLackOfMemoryIsOnlyARefusalAtEveryCall(String call) {
    Device card = open();
    binding.driver.put("cuEventCreate", new Handle() {});
    binding.driver.put(call, error(2));
    assertThatThrownBy(
            () ->
                card.load(Source.of("a kernel", ""), new byte[1])
                    .kernel("hash")
                    .launch(Grid.line(1, 32), List.of()))
        .isInstanceOf(OutOfMemoryException.class)
        .hasMessageContaining("other work");
  }

  @Test
  void aCardThatIsTooFullToOpenIsUnavailable() {
    binding.driver.put("cuDevicePrimaryCtxRetain", error(2));
    assertThatThrownBy(this::open)
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll("cannot open", "other work");
  }

  @Test
  void aRefusedBufferIsCalledTooLargeOnlyIfItIs() {
    binding.driver.put("cuMemAlloc", error(2));
    binding.driver.put("cuMemGetInfo", 8L << 20);
    assertThatThrownBy(() -> open().allocate(9 << 20)).hasMessageStartingWith("only 8 MiB");
    assertThatThrownBy(() -> open().allocate(1 << 20)).hasMessageContaining("although 8 MiB");
  }

  @ParameterizedTest
  @CsvSource({"6, Correct it", "7, libnvrtc-builtins", "1, out of memory", "11, internal error"})
  void nvrtcBlamesTheSourceOnlyForTheSourcesFaults(int code, String words) {
    NvrtcApi api =
        TestDevices.answering(
            NvrtcApi.class,
            Map.of(
                "nvrtcVersion",
                CudaVersion.of(12, 8),
                "nvrtcCompileProgram",
                code,
                "nvrtcGetProgramLog",
                "the log"));
    assertThatThrownBy(() -> new Nvrtc(api).compileWithLog(Source.of("a kernel", ""), "sm_90"))
        .hasMessageContainingAll(words, "the log");
  }
}
