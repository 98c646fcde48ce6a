package gpubench.child;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.kernel.DeviceTurnLock;
import gpubench.child.kernel.Watchdog;
import gpubench.device.BindingName;
import gpubench.device.Device;
import gpubench.system.Awaited;
import gpubench.testing.SimulatedClock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TaskRunnerTest {
  @Test
  void theParentHearsOfALongSeriesOfShortLaunches() {
    SimulatedClock clock = new SimulatedClock();
    List<Long> messageTimes = new ArrayList<>();
    TaskRunner runner =
        new TaskRunner(
            new Target(BindingName.PANAMA),
            new DeviceContext.Platform(null, null, null, clock),
            _ -> messageTimes.add(clock.nanos()));
    Watchdog watchdog = new Watchdog(runner, new DeviceTurnLock(runner, clock), clock);
    Device.Launch launch =
        () -> {
          clock.advance(10_000_000);
          return 10_000_000;
        };
    // Together they take a minute, which is three times the deadline of each.
    for (int i = 0; i < 6000; i++) {
      watchdog.watch(() -> launch, Awaited.LAUNCH, 0).awaitNanos();
      assertThat(clock.secondsSince(messageTimes.getLast())).isLessThan(2);
    }
    assertThat(messageTimes).hasSizeLessThan(100);
  }
}
