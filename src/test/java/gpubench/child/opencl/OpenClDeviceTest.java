package gpubench.child.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.Grid;
import gpubench.device.Handle;
import gpubench.device.HostMemory;
import gpubench.device.Lane;
import gpubench.device.LibcApi;
import gpubench.device.Source;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenClDeviceTest {
  private static final long GIB = 1L << 30;

  @TempDir Path root;
  private final List<List<Object>> fills = new ArrayList<>();
  private final BenchException refusal =
      DriverException.of("a call", OpenClStatus.OUT_OF_RESOURCES);

  @Test
  void aGroupThatLacksResourcesIsOnlyRefused() {
    assertThatThrownBy(() -> launch(Map.of("clEnqueueNDRangeKernel", refusal)))
        .isInstanceOf(CompileException.class)
        .hasMessageContaining("256");
  }

  @Test
  void theSameStatusAfterAFaultEndsTheRun() {
    assertThatThrownBy(() -> launch(Map.of("clEnqueueNDRangeKernel", refusal, "clFinish", refusal)))
        .isInstanceOf(StoppedException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "clCreateProgramWithSource",
        "clCreateKernel",
        "clEnqueueNDRangeKernel",
        "clFlush"
      })
  void aLackOfMemoryIsOnlyARefusalAtEveryCall(String call) {
    BenchException full = DriverException.of(call, OpenClStatus.MEM_OBJECT_ALLOCATION_FAILURE);
    assertThatThrownBy(() -> launch(Map.of(call, full)))
        .isInstanceOf(OutOfMemoryException.class)
        .hasMessageContainingAll(call, "CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)", "other work");
  }

  @Test
  void aKernelIsBlamedOnlyForWhatAKernelCanCause() {
    assertThat(IntStream.range(-9999, 0).filter(code -> OpenClStatus.of(code).blamesAKernel()))
        .containsExactly(-9999, -36, -14, -5);
  }

  @Test
  void aDriverWithoutItsCompilerDoesNotBlameTheSource() {
    assertThatThrownBy(() -> launch(Map.of("clBuildProgram", -3)))
        .hasMessageContaining("compiler is missing");
  }

  @Test
  void anAmdCardOffersWhatIsFreeAndRefusesWhatWouldLandInTheHostsMemory() {
    Device card = card("cl_amd_device_attribute_query", false);
    assertThat(card.roomBytes()).isEqualTo(15 * GIB);
    assertThatThrownBy(() -> card.allocate(15 * GIB + 4))
        .isInstanceOf(OutOfMemoryException.class)
        .hasMessage("only 15360 MiB of its memory is free");
    assertThat(card("", false).roomBytes()).as("another vendor's").isEqualTo(12 * GIB);
  }

  @Test
  void anIntegratedGpuTakesOnlyWhatTheHostCanSpare() throws IOException {
    Files.writeString(
        Files.createDirectories(root.resolve("proc")).resolve("meminfo"),
        "MemAvailable: " + (4 << 20) + " kB\n");
    Device onboard = card("", true);
    assertThat(onboard.roomBytes()).isEqualTo(3 * GIB);
    assertThatThrownBy(() -> onboard.allocate(5 * GIB)).hasMessageContaining("the host's memory");
  }

  @Test
  void aLargeBufferIsFilledAGibibyteAtATime() {
    Device.Buffer buffer = card("", false).allocate(2 * GIB + 8);
    fills.clear();
    buffer.fill(7);
    assertThat(fills)
        .containsExactly(List.of(7, 0L, GIB), List.of(7, GIB, GIB), List.of(7, 2 * GIB, 8L));
  }

  /** Opens a GPU with 15 of its 16 GiB free, as its driver describes it. */
  private Device card(String extensions, boolean unifiedMemory) {
    Map<Integer, byte[]> facts =
        Map.of(
            0x1000, number(4),
            0x1010, number(16 * GIB),
            0x101F, number(16 * GIB),
            0x1030, extensions.getBytes(UTF_8),
            0x1035, number(unifiedMemory ? 1 : 0),
            0x4039, number((15 * GIB) >> 10));
    InvocationHandler driver =
        (_, method, arguments) -> {
          if (method.getName().equals("clEnqueueFillBuffer")) {
            fills.add(Arrays.asList(arguments).subList(2, 5));
          }
          return method.getName().equals("clGetDeviceInfo")
              ? facts.getOrDefault(arguments[1], number(0))
              : null;
        };
    OpenClApi api =
        (OpenClApi)
            Proxy.newProxyInstance(
                OpenClApi.class.getClassLoader(), new Class<?>[] {OpenClApi.class}, driver);
    DeviceQueries queries = new DeviceQueries(api, new Handle() {});
    return new OpenClDevice(
        queries,
        DeviceQueries.describe(List.of(queries), 0, "test", new KfdTopology(Map.of(), root)),
        TestDevices.answering(LibcApi.class, Map.of()),
        new HostMemory(root));
  }

  private static byte[] number(long value) {
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(value).array();
  }

  private static void launch(Map<String, Object> failures) {
    Map<String, Object> answers = new HashMap<>(failures);
    answers.putIfAbsent("clBuildProgram", 0);
    new OpenClDevice(
            new DeviceQueries(TestDevices.answering(OpenClApi.class, answers), new Handle() {}),
            TestDevices.info(Lane.Name.OPENCL, 0, "card", DeviceInfo.Kind.GPU),
            TestDevices.answering(LibcApi.class, Map.of()),
            new HostMemory(Path.of("/")))
        .compile(Source.of("a kernel", "").withOption("-cl-std=CL1.2"))
        .kernel("hash")
        .launch(Grid.line(1, 256), List.of());
  }
}
