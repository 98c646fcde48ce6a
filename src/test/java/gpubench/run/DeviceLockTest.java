package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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
        .hasMessageContainingAll("already being measured", "two drivers list the same card");
    first.release();
    take(Lane.Name.OPENCL, DeviceInfo.Kind.GPU, "aa").release();
    assertThat(notes).isEmpty();
  }

  private DeviceLock takeGpuIn(Path... folders) {
    DeviceInfo card = TestDevices.info(Lane.Name.CUDA, 0, "Device", DeviceInfo.Kind.GPU);
    DeviceLock lock = new DeviceLock(card, List.of(folders));
    lock.take(TestDevices.noting(notes::add));
    return lock;
  }

  @Test
  void theLocksPlaceDependsOnNothingButItsOwnVariable() {
    assertThat(DeviceLock.folders(Map.of("HOME", "/home/a", "TMPDIR", "/scratch/job-7")))
        .containsExactly(Path.of("/tmp"), Path.of("/run/lock"));
    assertThat(DeviceLock.folders(Map.of(DeviceLock.VARIABLE, "/locks")))
        .containsExactly(Path.of("/locks"));
  }

  @Test
  void aJobWithAPrivateTmpIsKeptOutThroughTheOtherFolder(@TempDir Path own, @TempDir Path common) {
    DeviceLock first = takeGpuIn(folder, common);
    assertThatThrownBy(() -> takeGpuIn(own, common)).hasMessageContaining("already being measured");
    first.release();
    takeGpuIn(own, common).release();
  }

  @Test
  void oneUsableFolderIsEnough() {
    DeviceLock first = takeGpuIn(folder.resolve("absent"), folder);
    assertThatThrownBy(() -> takeGpuIn(folder)).hasMessageContaining("already being measured");
    first.release();
    assertThat(notes).isEmpty();
  }

  @Test
  void aStudyKeepsItsCardBetweenItsRuns() throws Exception {
    DeviceLock.keepBetweenRuns(true);
    try {
      take(Lane.Name.CUDA, DeviceInfo.Kind.GPU, "aa").release();
      take(Lane.Name.OPENCL, DeviceInfo.Kind.GPU, "aa").release();
      assertThatThrownBy(this::lockFromOutside).isInstanceOf(OverlappingFileLockException.class);
    } finally {
      DeviceLock.keepBetweenRuns(false);
    }
    lockFromOutside();
  }

  private void lockFromOutside() throws IOException {
    try (FileChannel file =
        FileChannel.open(folder.resolve("gpubench-aa.lock"), StandardOpenOption.WRITE)) {
      assertThat(file.tryLock()).isNotNull();
    }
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
