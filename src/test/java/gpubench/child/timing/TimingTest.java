package gpubench.child.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.DeviceTurnLock;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.Watchdog;
import gpubench.child.probe.Probe;
import gpubench.child.task.SampleSize;
import gpubench.child.task.TimingTasks.RunLength;
import gpubench.device.Device;
import gpubench.pack.recipe.Role;
import gpubench.results.Rate;
import gpubench.system.Awaited;
import gpubench.testing.FakeDevice;
import gpubench.testing.SilentProgress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimingTest {
  private static final long PROBE_NANOS = 25_000_000;

  private final FakeDevice device = new FakeDevice();
  private final OpenDevice openDevice =
      new OpenDevice(
          device, TestDevices.silent(), new SilentProgress(), new Random(4), device.clock);
  private final LoadedPack loaded = new LoadedPack(openDevice, TestPacks.tiny(), null);

  private TimedKernel warmedUp(Role role) {
    TimedKernel timed =
        new TimedKernel(Gate.check(loaded, role).kernel().orElseThrow(), 2, SampleSize.LEAST);
    device.launches.clear();
    return timed;
  }

  private void time(int batches, TimedKernel... timed) {
    KernelTimer.forBatches("test", List.of(timed), batches, TestDevices.silent());
  }

  @Test
  void theRateIsTheTimedHashesOverTheirEventTime() {
    TimedKernel timed = warmedUp(Role.HONEST);
    time(5, timed);
    Rate rate = timed.checkedRate();
    assertThat(rate.timing().hashes()).isEqualTo(5 * 512);
    assertThat(rate.timing().seconds()).isEqualTo(1.0);
    assertThat(rate.mhashPerS()).isEqualTo(0.00256);
    assertThat(rate.checks().checkedHashes()).isEqualTo(512);
  }

  @Test
  void kernelsTakeTurnsOnNewNoncesAndTheQueueNeverRunsDry() {
    TimedKernel honest = warmedUp(Role.HONEST);
    time(3, warmedUp(Role.INLINE), honest);
    long first = device.launches.getFirst().firstNonce();
    assertThat(device.launches)
        .map(FakeDevice.HashLaunch::inline)
        .containsExactly(true, false, true, false, true, false);
    assertThat(device.launches)
        .map(launch -> launch.firstNonce() - first)
        .containsExactly(0L, 512L, 1024L, 1536L, 2048L, 2560L);
    assertThat(device.launches)
        .map(FakeDevice.HashLaunch::queuedBefore)
        .containsExactly(0, 1, 2, 2, 2, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 7, 11, 12})
  void aTimedLaunchThatDidNoWorkGivesNoRate(int lazyLaunch) {
    TimedKernel timed = warmedUp(Role.HONEST);
    device.writesNothing = _ -> device.launches.size() == lazyLaunch;
    time(12, timed);
    assertThatThrownBy(timed::checkedRate)
        .hasMessageContaining("spot check: FAIL for the honest kernel of pack tiny-mh at 2 MiB");
  }

  @Test
  void oneNonceThatIsSkippedGivesNoRate() {
    TimedKernel timed = warmedUp(Role.HONEST);
    device.skippedNonce = nonce -> device.launches.size() == 40 && nonce % 512 == 77;
    time(60, timed);

    assertThatThrownBy(timed::checkedRate)
        .hasMessageContaining("it wrote no digest for 1 of 30720 nonces");
  }

  @Test
  void theSampleGrowsWhileThereIsTimeAndStatesWhatItWouldCatch() {
    TimedKernel timed =
        new TimedKernel(
            Gate.check(loaded, Role.HONEST).kernel().orElseThrow(), 2, new SampleSize(4096, 600));
    time(20, timed);
    Rate rate = timed.checkedRate();

    assertThat(rate.checks().checkedHashes()).isEqualTo(4096);
    assertThat(rate.checks().checkedBy()).isEqualTo("reference");
    assertThat(Math.pow(1 - rate.checks().errorBound(), 4096)).isCloseTo(0.05, within(1e-9));
  }

  @Test
  void theLastLaunchIsAlwaysChecked() {
    TimedKernel timed = warmedUp(Role.HONEST);
    // Launches that all but certainly hold no slot of the sample, followed by one that is wrong.
    time(60, timed);
    device.wrongNonce = _ -> true;
    time(1, timed);
    assertThatThrownBy(timed::checkedRate).hasMessageContaining("spot check: FAIL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cache", "dataset"})
  void oneWordThatGoesBadWhileTimingGivesNoRate(String table) {
    TimedKernel timed = warmedUp(Role.HONEST);
    time(1, timed);
    (table.equals("cache") ? device.cache : device.dataset)[123_456] ^= 4;
    assertThatThrownBy(timed::checkedRate)
        .hasMessageStartingWith("memory check after timing: FAIL (" + table + " word 123456:");
  }

  @Test
  void wordsThatTheGateHasProvedAreNotRecomputed() {
    TimedKernel timed = warmedUp(Role.HONEST);
    assertThat(device.itemsRecomputed).isEqualTo(4 << 14);
    time(1, timed);

    assertThat(timed.checkedRate().checks().checkedWords()).isEqualTo(3 << 18);
    assertThat(device.itemsRecomputed).isEqualTo(4 << 14);
  }

  @Test
  void figuresSoFarAreHandedOverOnlyOnceTheirHashesHaveProvedRight() {
    List<Rate> handedOver = new CopyOnWriteArrayList<>();
    TimedKernel timed = warmedUp(Role.HONEST);
    time(2, timed);
    timed.checkInBackground(handedOver::add);
    device.wrongNonce = _ -> true;
    time(1, timed);
    timed.checkInBackground(handedOver::add);
    assertThatThrownBy(timed::checkedRate).hasMessageContaining("spot check: FAIL");
    assertThat(handedOver)
        .singleElement()
        .extracting("timing.hashes", "checks.checkedHashes")
        .containsExactly(1024L, 512);
  }

  @Test
  void theDeadlineFollowsTheRecentLaunches() {
    List<Integer> seconds = new ArrayList<>();
    Watchdog watchdog =
        new Watchdog(
            new SilentProgress() {

              @Override
              public void expect(Awaited awaited, int limit) {
                seconds.add(limit);
              }
            },
            new DeviceTurnLock(TestDevices.silent(), device.clock),
            device.clock);
    LongStream.concat(LongStream.of(250, 10_000), LongStream.generate(() -> 250).limit(17))
        .forEach(
            millis ->
                watchdog.watch(() -> () -> millis * 1_000_000, Awaited.LAUNCH, 0).awaitNanos());
    assertThat(seconds).startsWith(20, 20, 25, 25, 220).endsWith(220, 25, 25);
  }

  @Test
  void aSteadyRateEndsTheRunBeforeItsCapOnceTheCardHasSettled() {
    AtomicInteger asked = new AtomicInteger();
    TimedKernel timed = warmedUp(Role.HONEST);
    AtomicInteger looks = new AtomicInteger();
    KernelTimer.forLength(
        "test",
        timed,
        new RunLength(604_800, 0.005),
        () -> asked.incrementAndGet() > 3,
        _ -> assertThat(looks.incrementAndGet()).isLessThan(20),
        TestDevices.silent());
    assertThat(asked).hasValue(5);
    assertThat(timed.checkedRate().statistics().reaches(0.005)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"10,50", "2,16", "1,10", "0.1,8"})
  void aShortRunGoesOnForSixteenBatchesUnlessThatDoublesItsLength(double seconds, int batches) {
    TimedKernel timed = warmedUp(Role.HONEST);
    runFor(seconds, timed);
    assertThat(timed.checkedRate().launches().batches()).isEqualTo(batches);
  }

  @ParameterizedTest
  @ValueSource(longs = {40, 200})
  void theProbeGetsItsShareOfTheTimeWhateverTheLengthOfALaunch(long hashMillis) {
    TimedKernel timed = warmedUp(Role.HONEST);
    device.launchNanos = _ -> 1_000_000 * hashMillis;
    AtomicInteger probeLaunches = new AtomicInteger();
    Supplier<Device.Launch> launcher =
        () -> {
          probeLaunches.incrementAndGet();
          return () -> {
            device.clock.advance(PROBE_NANOS);
            return PROBE_NANOS;
          };
        };
    var found = new Probe.SearchResult(2, "fake", 1, 4e7, null);
    timed.alternateWith(
        new Probe.Chosen(found, TestPacks.tiny().spec().reads(), 1_000_000, 0, launcher), 0.03);
    runFor(5.9, timed);
    assertThat(probeLaunches.get() * PROBE_NANOS / 5.9e9).isBetween(0.02, 0.04);
    assertThat(timed.checkedRate().probed().orElseThrow().fractionCi95Relative()).isZero();
  }

  private void runFor(double seconds, TimedKernel timed) {
    KernelTimer.forLength(
        "test", timed, new RunLength(seconds, null), () -> true, _ -> {}, TestDevices.silent());
  }

  @Test
  void everyBufferIsFreed() {
    try (openDevice;
        loaded;
        TimedKernel timed = warmedUp(Role.HONEST)) {
      time(1, timed);
      assertThat(device.openBuffers).isPositive();
    }
    assertThat(device.openBuffers).isZero();
  }
}
