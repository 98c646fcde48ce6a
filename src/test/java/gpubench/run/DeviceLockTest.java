package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceLockTest {
  @TempDir Path folder;
  private final List<String> notes = new ArrayList<>();

  private DeviceLock take(Lane.Name lane, DeviceInfo.Kind kind, String uuid) {
    DeviceLock lock =
        new DeviceLock(
            TestDevices.with(TestDevices.info(lane, 0, "Device", kind), "uuid", uuid),
            Map.of(DeviceLock.VARIABLE, folder.toString()));
    lock.take(TestDevices.noting(notes::add));
    return lock;
  }

  @Test
  void aGpuIsLockedByItsUuidInEitherLaneUntilItIsReleased() {
    DeviceLock first = take(Lane.Name.CUDA, DeviceInfo.Kind.GPU, "aa");
    take(Lane.Name.CUDA, DeviceInfo.Kind.GPU, "bb").release();
    assertThatThrownBy(() -> take(Lane.Name.OPENCL, DeviceInfo.Kind.GPU, "aa"))
        .hasMessageContaining("already being measured");
    first.release();
    take(Lane.Name.OPENCL, DeviceInfo.Kind.GPU, "aa").release();
    assertThat(notes).isEmpty();
  }

  @Test
  void aCpuOnlyWarns() {
    DeviceLock first = take(Lane.Name.OPENCL, DeviceInfo.Kind.CPU, null);
    DeviceLock second = take(Lane.Name.OPENCL, DeviceInfo.Kind.CPU, null);
    assertThat(second.sharing()).get().asString().endsWith("both rates will be too low.");
    second.release();
    first.release();
    assertThat(notes).singleElement().asString().startsWith("warning: opencl 0");
  }

  @Test
  void aLinkInTheLocksPlaceIsNotFollowedAndStopsNoRun() throws IOException {
    Path other = Files.writeString(folder.resolve("other"), "mine");
    Files.createSymbolicLink(folder.resolve("gpubench-aa.lock"), other);
    take(Lane.Name.CUDA, DeviceInfo.Kind.GPU, "aa").release();
    assertThat(other).hasContent("mine");
    assertThat(notes).singleElement().asString().contains("cannot tell", DeviceLock.VARIABLE);
  }
}
