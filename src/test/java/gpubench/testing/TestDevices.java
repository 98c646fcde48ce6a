package gpubench.testing;

import gpubench.Progress;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Lane;
import java.util.List;

/** Device facts for tests that need no device. */
public final class TestDevices {
  private TestDevices() {}

  public static DeviceInfo info(Lane.Name lane, int index, String name, DeviceInfo.Kind kind) {
    boolean cuda = lane == Lane.Name.CUDA;
    return new DeviceInfo(
        lane,
        "panama",
        index,
        name,
        kind,
        "580.1",
        cuda ? "12.8" : "opencl",
        "sm_90",
        2,
        1024,
        64,
        null,
        null,
        List.of(cuda ? Feature.CUDA : Feature.OPENCL));
  }

  public static Progress silent() {
    return new Progress() {
      @Override
      public void note(String line) {}

      @Override
      public void detail(String line) {}

      @Override
      public void working(Activity activity) {}
    };
  }
}
