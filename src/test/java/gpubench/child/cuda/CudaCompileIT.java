package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.binding.PanamaBinding;
import gpubench.device.Feature;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Role;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real NVRTC and ptxas on the shipped kernels. Neither needs a card. */
class CudaCompileIT {

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"})
  void everyKernelCompilesToACubin(String architecture) {
    for (int major : List.of(12, 13)) {
      Nvrtc nvrtc = new Nvrtc(load(major));
      for (Role role : TestPacks.tiny().roles(Lane.Name.CUDA)) {
        assertThat(nvrtc.compile(source("genesis-mh", role), architecture))
            .startsWith(0x7f, 'E', 'L', 'F');
      }
    }
  }

  @Test
  void nvrtcAndItsBuiltinsAreFoundInAPipFolderOffTheLoadersPath() throws Exception {
    Path pip =
        Files.createDirectories(
            folder.resolve(".local/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"));
    // Takes away the search path by which conda's build would find its builtins unaided.
    String library = Files.readString(Needs.nvrtc(12), ISO_8859_1);
    assertThat(library.contains("$ORIGIN")).isTrue();
    Files.writeString(
        pip.resolve("libnvrtc.so.12"), library.replace("$ORIGIN", "/absent"), ISO_8859_1);
    Files.createSymbolicLink(
        pip.resolve("libnvrtc-builtins.so.12.8"),
        Needs.nvrtc(12).resolveSibling("libnvrtc-builtins.so.12.8"));
    assertThat(
            Cli.gpubench(folder)
                .running(CompileWithTheNvrtcInHome.class)
                .run("", folder)
                .expect(0)
                .out())
        .isEqualTo("ELF");
  }

  /** A process of its own, since this one has loaded the builtins already. */
  static final class CompileWithTheNvrtcInHome {
    private CompileWithTheNvrtcInHome() {}

    static void main(String[] args) {
      CudaCompiler nvrtc =
          new CompilerSearch(
                  new PanamaBinding(), new Installations(Map.of("HOME", args[0]), Path.of(args[0])))
              .nvrtc(System.err::println)
              .filter(found -> found.path().startsWith(args[0]))
              .findFirst()
              .orElseThrow();
      System.out.print(
          new String(
              nvrtc.compile(Source.of("test", "__global__ void k() {}"), "sm_90"), 1, 3, UTF_8));
    }
  }

  @Test
  void aVariableThatNamesNoLibraryIsNamedWithTheLoadersReason() {
    CompilerSearch search =
        new CompilerSearch(
            new PanamaBinding(),
            new Installations(Map.of("GPUBENCH_NVRTC", folder + "/none.so"), folder));
    assertThatThrownBy(() -> search.nvrtc(_ -> {}).findFirst())
        .hasMessageContainingAll("GPUBENCH_NVRTC", "none.so", "No such file");
  }

  @Test
  void nvccMakesPtxThatEndsInNul() {
    assertThat(
            Nvcc.working(Needs.program("nvcc").toString())
                .compile(Source.of("test", "__global__ void k() {}"), "compute_80"))
        .endsWith(0)
        .asString(UTF_8)
        .contains(".target sm_80");
  }

  @Test
  void aFailedNvccCompileGivesItsLog() {
    Nvcc nvcc = Nvcc.working(Needs.program("nvcc").toString());
    assertThatThrownBy(() -> nvcc.compile(Source.of("my kernel", "not_a_type x;"), "sm_90"))
        .hasMessageContainingAll("my kernel does not compile", "not_a_type");
  }

  private static NvrtcApi load(int major) {
    return new PanamaBinding().nvrtc(Needs.nvrtc(major).toString());
  }

  private static Source source(String name, Role role) {
    Pack pack = Packs.find(name, "test");
    return pack.source(role, pack.shapeFor(List.of(Feature.CUDA), null));
  }
}
