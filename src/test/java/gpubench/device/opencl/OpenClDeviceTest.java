package gpubench.device.opencl;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.Grid;
import gpubench.device.Handle;
import gpubench.device.Lane;
import gpubench.device.LibcApi;
import gpubench.device.Source;
import gpubench.testing.TestDevices;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OpenClDeviceTest {
  private final DriverException refusal =
      new DriverException("a call", -5, "CL_OUT_OF_RESOURCES", false);

  @Test
  void aGroupThatLacksResourcesIsOnlyRefused() {
    assertThatThrownBy(() -> launch(Map.of("clEnqueueNDRangeKernel", refusal)))
        .matches(e -> BenchException.from(e).failure() == Failure.COMPILE_ERROR)
        .hasMessageContaining("256");
  }

  @Test
  void theSameStatusAfterAFaultEndsTheRun() {
    assertThatThrownBy(() -> launch(Map.of("clEnqueueNDRangeKernel", refusal, "clFinish", refusal)))
        .matches(e -> BenchException.from(e).failure() == Failure.STOPPED);
  }

  private static void launch(Map<String, Object> failures) {
    Map<String, Object> answers = new HashMap<>(failures);
    answers.put("clBuildProgram", 0);
    new OpenClDevice(
            new DeviceQueries(TestDevices.answering(OpenClApi.class, answers), new Handle() {}),
            TestDevices.info(Lane.Name.OPENCL, 0, "card", DeviceInfo.Kind.GPU),
            TestDevices.answering(LibcApi.class, Map.of()))
        .compile(Source.of("a kernel", "").withOption("-cl-std=CL1.2"))
        .kernel("hash")
        .launch(Grid.line(1, 256), List.of());
  }
}
