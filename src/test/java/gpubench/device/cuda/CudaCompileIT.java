package gpubench.device.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.device.Feature;
import gpubench.device.Handle;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.panama.PanamaBinding;
import gpubench.testing.Needs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real NVRTC and ptxas on the shipped kernels. Neither needs a card. */
class CudaCompileIT {
  private static final int NEWEST_DRIVER = 99000;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"})
  void everyKernelCompilesToACubin(String architecture) {
    for (int major : List.of(12, 13)) {
      Nvrtc nvrtc = finder(Needs.nvrtc(major)).suiting(NEWEST_DRIVER, architecture);
      for (Pack.Unit unit : Pack.Unit.values()) {
        assertThat(nvrtc.compile("test", source("genesis-mh", unit), architecture))
            .startsWith(0x7f, 'E', 'L', 'F');
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"genesis-mh", "hourly", "tiny-mh"})
  void onSm90NothingSpillsAndTheHonestKernelTakesAtMost32Registers(String pack) {
    for (int major : List.of(12, 13)) {
      NvrtcApi api = finder(Needs.nvrtc(major)).any().api();
      for (Pack.Unit unit : List.of(Pack.Unit.HONEST, Pack.Unit.INLINE)) {
        Handle program = api.nvrtcCreateProgram(source(pack, unit), "kernel.cu");
        List<String> options =
            Stream.of("-arch=sm_90", "--ptxas-options=-v", "--no-cache")
                .limit(major == 12 ? 2 : 3)
                .toList();
        assertThat(api.nvrtcCompileProgram(program, options)).isZero();
        String log = api.nvrtcGetProgramLog(program);
        api.nvrtcDestroyProgram(program);
        assertThat(log).doesNotContain("warning");
        assertThat(numbers("(\\d+) bytes (?:stack frame|spill)", log)).isNotEmpty().containsOnly(0);
        assertThat(numbers("Used (\\d+) registers", log))
            .singleElement()
            .matches(used -> used <= (unit == Pack.Unit.HONEST ? 32 : 64), log);
      }
    }
  }

  @Test
  void anNvrtcThatSuitsNeitherDriverNorCardIsRefusedWithTheReason() {
    NvrtcFinder finder = finder(Needs.nvrtc(13));
    assertThatThrownBy(() -> finder.suiting(12080, "sm_90"))
        .hasMessageContainingAll("version 13.0", "too new for a driver of CUDA 12.8");
    assertThatThrownBy(() -> finder.suiting(13000, "sm_70"))
        .hasMessageContaining("cannot compile for sm_70");
  }

  @Test
  void theSearchPassesOverAnUnsuitableNvrtc() {
    Map<String, String> environment =
        Map.of(
            "CUDA_HOME",
            Needs.nvrtc(13).resolve("../..").normalize().toString(),
            "CONDA_PREFIX",
            Needs.nvrtc(12).resolve("../..").normalize().toString());
    assertThat(new NvrtcFinder(new PanamaBinding(), environment).suiting(12080, "sm_90").version())
        .startsWith("12.");
  }

  @Test
  void aVariableThatNamesNoLibraryIsNamedWithTheLoadersReason() {
    assertThatThrownBy(() -> finder(folder.resolve("none.so")).any())
        .hasMessageContainingAll("GPUBENCH_NVRTC", "none.so", "No such file");
  }

  @Test
  void aFailedNvccCompileGivesItsLog() {
    Nvcc nvcc = new Nvcc(Needs.program("nvcc"));
    assertThatThrownBy(() -> nvcc.compile("my kernel", "not_a_type x;", "sm_90"))
        .hasMessageContainingAll("my kernel does not compile", "not_a_type");
  }

  private static NvrtcFinder finder(Path library) {
    return new NvrtcFinder(new PanamaBinding(), Map.of("GPUBENCH_NVRTC", library.toString()));
  }

  private static String source(String name, Pack.Unit unit) {
    Pack pack = Packs.find(name, "test");
    return pack.source(unit, pack.shapeFor(List.of(Feature.CUDA), null));
  }

  private static List<Integer> numbers(String pattern, String log) {
    return Pattern.compile(pattern)
        .matcher(log)
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .toList();
  }
}
