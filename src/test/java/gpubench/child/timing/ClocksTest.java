package gpubench.child.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.task.SampleSize;
import gpubench.pack.recipe.Role;
import gpubench.results.Rate;
import gpubench.testing.FakeDevice;
import gpubench.testing.SilentProgress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClocksTest {
  private static final long SECOND = 1_000_000_000;

  private final FakeDevice device = new FakeDevice();
  private final OpenDevice openDevice =
      new OpenDevice(
          device, TestDevices.silent(), new SilentProgress(), new Random(4), device.clock);
  private final Gate.Verified kernel =
      Gate.check(new LoadedPack(openDevice, TestPacks.tiny(), null), Role.HONEST)
          .kernel()
          .orElseThrow();

  private Rate time(int batches, LongUnaryOperator fromTheStart, LongUnaryOperator whileTimed) {
    device.timer = fromTheStart;
    TimedKernel timed = new TimedKernel(kernel, 4, SampleSize.LEAST);
    device.launches.clear();
    device.timer = whileTimed;
    KernelTimer.forBatches("test", List.of(timed), batches, TestDevices.silent());
    return timed.spotCheckedRate();
  }

  @ParameterizedTest
  @CsvSource({"0.025,true", "0.5,true", "0.8,true", "0.98,false", "1,false", "1.5,true"})
  void aTimerThatRunsAtAnotherSpeedMakesTheRateDoubtful(double speed, boolean doubtful) {
    LongUnaryOperator timer = nanos -> (long) (nanos * speed);
    Rate rate = time(20, timer, timer);

    assertThat(rate.text().endsWith("(doubtful)")).isEqualTo(doubtful);
    assertThat(
            Optional.ofNullable(rate.caveats().doubtful())
                .filter(why -> why.contains("wall clock"))
                .isPresent())
        .isEqualTo(doubtful);
  }

  @ParameterizedTest
  @ValueSource(longs = {-5, 0, 1000, 3600 * SECOND})
  void anImpossibleTimeIsLeftOutAndReplaced(long reported) {
    AtomicInteger awaited = new AtomicInteger();
    Rate rate =
        time(10, nanos -> nanos, nanos -> awaited.incrementAndGet() % 4 == 1 ? reported : nanos);

    assertThat(rate)
        .extracting("launches.batches", "mhashPerS", "caveats.doubtful", "caveats.leftOut")
        .containsExactly(10L, 0.00256, null, new Rate.LeftOut(0, 4));
  }

  @Test
  void aTimerThatStaysImpossibleEndsTheStep() {
    assertThatThrownBy(() -> time(10, nanos -> nanos, nanos -> 40 * nanos))
        .hasMessageContaining("event timer gave impossible times");
  }

  @Test
  void aPauseOfTheProcessIsNotHashingTime() {
    AtomicInteger awaited = new AtomicInteger();
    Rate rate =
        time(
            10,
            nanos -> nanos,
            nanos -> {
              long pause = awaited.incrementAndGet() == 4 ? 40 * SECOND : 0;
              device.clock.pause(pause);
              return nanos + pause;
            });

    assertThat(rate)
        .extracting(
            "launches.batches",
            "mhashPerS",
            "timing.wallMhashPerS",
            "caveats.doubtful",
            "caveats.leftOut")
        .containsExactly(10L, 0.00256, 0.00256, null, new Rate.LeftOut(3, 0));
  }

  @Test
  void aHostThatIsLateNowAndThenRaisesNoDoubt() {
    AtomicInteger awaited = new AtomicInteger();
    Rate rate =
        time(
            20,
            nanos -> nanos,
            nanos -> {
              device.clock.advance(awaited.incrementAndGet() % 5 == 0 ? SECOND / 3 : 0);
              return nanos;
            });

    assertThat(rate).extracting("caveats.doubtful", "caveats.leftOut").containsOnlyNulls();
  }

  @Test
  void oneSlowLaunchDoesNotRuleOutTheFastOnesAfterIt() {
    Rate rate = time(10, nanos -> nanos, nanos -> nanos / 50);
    assertThat(rate.launches().batches()).isEqualTo(10);
    assertThat(rate.caveats().leftOut().impossible()).isEqualTo(4);
    assertThat(Optional.ofNullable(rate.caveats().doubtful()))
        .as("the step's own check still sees it")
        .isPresent();
  }
}
