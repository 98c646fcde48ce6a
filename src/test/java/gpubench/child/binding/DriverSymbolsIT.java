package gpubench.child.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.binding.Library.Address;
import gpubench.child.cuda.CudaApi;
import gpubench.child.cuda.CudaStatus;
import gpubench.child.cuda.NvmlApi;
import gpubench.device.Argument;
import gpubench.device.Grid;
import gpubench.device.Handle;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every bound symbol against NVIDIA's stubs, which have a real driver's list and fail each call.
 */
class DriverSymbolsIT {
  private static final Map<Class<?>, Object> ARGUMENTS =
      Map.of(
          int.class,
          0,
          long.class,
          0L,
          String.class,
          "",
          Handle.class,
          new Address(0),
          byte[].class,
          new byte[1],
          MemorySegment.class,
          Arena.global().allocate(1),
          Argument.class,
          Argument.u32(0),
          Grid.class,
          Grid.line(1, 1),
          List.class,
          List.of());

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void everyPanamaCallReachesTheDriver(int major) {
    Path stubs = Needs.driverStubs(major);
    assertEveryCallFailsWith(
        "CUDA_ERROR_STUB_LIBRARY",
        CudaApi.class,
        new PanamaCuda(Library.load(stubs.resolve("libcuda.so").toString(), CudaStatus::check)));
    // NVML's stub answers with several codes.
    NvmlApi nvml =
        new PanamaNvml(
            Library.load(stubs.resolve("libnvidia-ml.so").toString(), NvmlApi.Status::check));
    assertEveryCallFailsWith("", NvmlApi.class, nvml);
    for (NvmlApi.Gauge gauge : NvmlApi.Gauge.values()) {
      assertThatThrownBy(() -> nvml.read(new Address(0), gauge))
          .hasMessageStartingWith("the device failed: " + gauge.function + " failed with ");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void theDriverHasEverySymbolThatJCudaImports(int major) throws Exception {
    Path jcuda = folder.resolve("jcuda.so");
    try (ZipFile jar = new ZipFile(Cli.JAR)) {
      Files.copy(
          jar.getInputStream(
              jar.stream()
                  .filter(entry -> entry.getName().startsWith("lib/libJCudaDriver"))
                  .findFirst()
                  .orElseThrow()),
          jcuda);
    }
    assertThat(symbols("--undefined-only", jcuda))
        .contains("cuLaunchKernel")
        .isSubsetOf(symbols("--defined-only", Needs.driverStubs(major).resolve("libcuda.so")));
  }

  private static <T> void assertEveryCallFailsWith(String status, Class<T> type, T api) {
    assertThat(type.getMethods())
        .filteredOn(method -> !List.of("path", "read").contains(method.getName()))
        .isNotEmpty()
        .allSatisfy(
            method ->
                assertThatThrownBy(
                        () ->
                            method.invoke(
                                api,
                                Stream.of(method.getParameterTypes())
                                    .map(ARGUMENTS::get)
                                    .toArray()))
                    .cause()
                    .hasMessageStartingWith("the device failed: " + method.getName())
                    .hasMessageContaining(" failed with " + status));
  }

  private List<String> symbols(String kind, Path library) throws Exception {
    return new Cli(folder, Needs.program("nm").toString())
        .run("-D -j " + kind, library)
        .expect(0)
        .out()
        .lines()
        .filter(name -> name.startsWith("cu"))
        .toList();
  }
}
