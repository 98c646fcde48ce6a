package gpubench.child.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.binding.JniBinding;
import gpubench.child.cuda.ToolchainChoice.Toolchain;
import gpubench.device.CudaVersion;
import gpubench.device.Installations;
import gpubench.device.Source;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolchainChoiceTest {
  private static final CudaVersion DRIVER_12_4 = CudaVersion.of(12, 4);
  private static final CudaVersion DRIVER_13 = CudaVersion.of(13, 0);

  @TempDir Path root;
  private final Map<String, String> environment = new HashMap<>();
  private CudaBinding binding = new FakeBinding();

  private Path nvrtc(String folder, String version) throws IOException {
    return Files.writeString(
        Files.createDirectories(root.resolve(folder))
            .resolve("libnvrtc.so." + version.substring(0, 2)),
        version);
  }

  private Path nvcc(String onCompile) throws IOException {
    Path program =
        Files.writeString(
            Files.createDirectories(root.resolve("usr/local/cuda/bin")).resolve("nvcc"),
            """
            #!/bin/sh
            case $1 in
              --version) echo 'Cuda compilation tools, release 12.4, V12.4.131';;
              --list-gpu-code) echo sm_80; echo sm_90;;
              *) %s;;
            esac
            """
                .formatted(onCompile));
    return Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
  }

  private ToolchainChoice choice(CudaVersion driver, String architecture, boolean exact) {
    return new ToolchainChoice(
        new CompilerSearch(binding, new Installations(environment, root)),
        driver,
        architecture,
        exact);
  }

  @Test
  void theImageHasACubinCompilerForEveryDriverThatItStartsOn() throws IOException {
    String recipe = Files.readString(Path.of("scripts/Dockerfile.cuda"));
    assertThat(recipe)
        .contains(
            "NVIDIA_REQUIRE_CUDA=\"cuda>=11.4\"",
            "FROM nvidia/cuda:12.8.",
            " /opt/cuda-11.8/lib64/",
            "rm -rf /usr/local/cuda/compat");
    nvrtc("usr/local/cuda/lib64", "12.8");
    Path older = nvrtc("opt/cuda-11.8/lib64", "11.8");
    Files.move(older, older.resolveSibling("libnvrtc.so.11.2"));

    assertThat(best(CudaVersion.of(11, 4), "sm_90").facts())
        .extracting("version", "output")
        .containsExactly("11.8", "cubin");
    for (CudaVersion driver : List.of(CudaVersion.of(12, 0), DRIVER_12_4, DRIVER_13)) {
      assertThat(best(driver, "sm_90").facts())
          .extracting("version", "output")
          .containsExactly("12.8", "cubin");
    }
  }

  private Toolchain best(CudaVersion driver, String architecture) {
    return choice(driver, architecture, false).best();
  }

  @ParameterizedTest
  @CsvSource({
    "GPUBENCH_NVRTC,any,any",
    "CUDA_HOME,kit,kit/lib64",
    "HOME,home,usr/local/cuda-12.8/lib64",
    "CONDA_PREFIX,c,c/lib",
    "HOME,home,opt/conda/lib",
    "HOME,home,home/miniforge3/envs/torch/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib",
    "HOME,home,usr/local/lib/python3.12/dist-packages/nvidia/cuda_nvrtc/lib",
    "HOME,home,venv/main/lib/python3.10/site-packages/nvidia/cu13/lib",
    "HOME,home,workspace/.venv/lib/python3.10/site-packages/nvidia/cu13/lib",
    "HOME,home,home/.pyenv/versions/3.11.7/lib/python3.11/site-packages/nvidia/cu13/lib",
    "VIRTUAL_ENV,my v,my v/lib/python3.13/site-packages/nvidia/cu13/lib",
    "PATH,py/bin,py/lib/python3.13/site-packages/nvidia/cu13/lib",
    "PYTHONPATH,target,target/nvidia/cuda_nvrtc/lib"
  })
  void nvrtcIsFoundWhereImagesAndInstallersPutIt(String variable, String value, String folder)
      throws IOException {
    environment.put(variable, root.resolve(value).toString());
    Path library = nvrtc(folder, folder.contains("cu13") ? "13.0" : "12.8");
    Toolchain found = best(DRIVER_13, "sm_90");
    assertThat(found.facts().path()).isEqualTo(library.toString());
    assertThat(found.notes()).isEmpty();
  }

  @Test
  void theOneThatSuitsBothDriverAndCardIsChosen() throws IOException {
    nvrtc("usr/local/cuda-12.4/lib", "12.4");
    nvrtc("usr/local/cuda/lib", "13.0");
    nvrtc("opt/conda/lib", "12.8");
    assertThat(best(DRIVER_13, "sm_90").facts().version()).isEqualTo("13.0");
    assertThat(best(DRIVER_13, "sm_70").facts().version()).isEqualTo("12.4");
    assertThat(best(CudaVersion.of(12, 8), "sm_120").facts())
        .extracting("version", "output")
        .containsExactly("12.8", "cubin");
  }

  @Test
  void aNamedNvrtcThatDoesNotSuitGivesWayAndSaysSo() throws IOException {
    environment.put("GPUBENCH_NVRTC", nvrtc("mine", "13.0").toString());
    assertThatThrownBy(() -> best(DRIVER_12_4, "sm_90"))
        .hasMessageContainingAll(
            "version 13.0, too new for a driver of CUDA 12.4",
            "pip install nvidia-cuda-nvrtc-cu12");
    nvrtc("opt/conda/lib", "12.8");
    assertThat(best(DRIVER_12_4, "sm_90").notes())
        .singleElement()
        .asString()
        .contains("takes the place of GPUBENCH_NVRTC", "too new");
  }

  @ParameterizedTest
  @CsvSource({"sm_121,compute_120", "sm_103,compute_100", "sm_150,compute_120"})
  void aCardNewerThanTheCompilerGetsPtx(String card, String target) throws IOException {
    nvrtc("opt/conda/lib", "12.8");
    assertThat(best(DRIVER_13, card).facts())
        .extracting("target", "output")
        .containsExactly(target, "ptx");
    assertThatThrownBy(() -> choice(DRIVER_13, card, true).best())
        .hasMessageContaining("cannot compile for " + card);
  }

  @Test
  void ptxNewerThanTheDriverIsNeverChosen() throws IOException {
    nvrtc("opt/conda/lib", "12.8");
    assertThat(best(DRIVER_12_4, "sm_90").facts().output()).isEqualTo("cubin");
    assertThatThrownBy(() -> best(DRIVER_12_4, "sm_121"))
        .hasMessageContainingAll("version 12.8", "PTX is too new for a driver of CUDA 12.4");
  }

  @Test
  void nvccStandsInOnlyIfItCanCompile() throws IOException {
    nvcc("echo 'gcc: No such file or directory'; exit 1");
    assertThatThrownBy(() -> best(DRIVER_13, "sm_90"))
        .hasMessageContainingAll("no usable nvcc", "gcc: No such file", "no usable NVRTC");
    nvcc("touch \"$4\"");
    assertThat(best(DRIVER_13, "sm_90").facts())
        .extracting("name", "version", "output")
        .containsExactly("nvcc", "12.4", "cubin");
    assertThat(best(DRIVER_13, "sm_120").target()).isEqualTo("compute_90");
  }

  @Test
  void aBindingGetsTheNvrtcThatItCanCallItself() throws IOException {
    nvrtc("usr/local/cuda/lib", "13.0");
    nvrtc("opt/conda/lib", "12.8");
    binding =
        new FakeBinding() {
          @Override
          public boolean prefersNvrtc(String library) {
            return new JniBinding().prefersNvrtc(library);
          }
        };
    assertThat(best(DRIVER_13, "sm_90").facts().version()).isEqualTo("12.8");
  }

  @ParameterizedTest
  @CsvSource({"8,false", "9,true"})
  void anNvrtcWithACacheIsToldNotToUseIt(int minor, boolean told) {
    List<Object> options = new ArrayList<>();
    NvrtcApi api =
        (NvrtcApi)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {NvrtcApi.class},
                (_, method, arguments) ->
                    switch (method.getName()) {
                      case "nvrtcVersion" -> CudaVersion.of(12, minor);
                      case "nvrtcCompileProgram" -> options.addAll((List<?>) arguments[1]) ? 0 : 1;
                      default -> null;
                    });
    new Nvrtc(api).compile(Source.of("test", ""), "sm_90");
    assertThat(options.contains("--no-cache")).isEqualTo(told);
  }
}
