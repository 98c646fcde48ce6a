package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.testing.TestDevices;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeviceGroupTest {
  private final List<String> notes = new CopyOnWriteArrayList<>();
  private final DeviceGroup<Integer> group =
      new DeviceGroup<>(
          IntStream.range(0, 4)
              .mapToObj(i -> TestDevices.info(Lane.Name.CUDA, i, "Card", DeviceInfo.Kind.GPU))
              .toList(),
          TestDevices.noting(notes::add),
          (device, _) -> device.index());

  @Test
  void sideBySideEveryDeviceIsAtWorkAtOnce() {
    CountDownLatch allThere = new CountDownLatch(4);
    group.sideBySide(
        _ -> {
          allThere.countDown();
          assertThatCode(() -> assertThat(allThere.await(1, TimeUnit.MINUTES)).isTrue())
              .doesNotThrowAnyException();
        });
    assertThatCode(group::requireSuccess).doesNotThrowAnyException();
  }

  @Test
  void devicesThatFailDropOutAndTheGravestFailureDecides() {
    List<BenchException> failures =
        List.of(
            new StoppedException("cause 0"),
            new WrongResultsException("cause 1"),
            new UnavailableException("cause 2"));
    group.sideBySide(
        index -> {
          if (index < failures.size()) {
            throw failures.get(index);
          }
        });
    List<Integer> goingOn = new ArrayList<>();
    group.inTurn(goingOn::add);
    assertThat(goingOn).containsExactly(3);
    assertThat(notes).contains("[cuda 2] failed: cause 2");
    assertThatThrownBy(group::requireSuccess)
        .hasMessage("3 of 4 devices failed (cuda 0, cuda 1, cuda 2): cause 1")
        .isInstanceOf(WrongResultsException.class);
  }
}
