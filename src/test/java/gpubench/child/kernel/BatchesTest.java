package gpubench.child.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.recipe.Recipe;
import gpubench.system.error.OutOfMemoryException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sizing of launches, on models of a card with 132 multiprocessors. */
class BatchesTest {
  private static final int GROUP = 128;
  private static final int ROUND = 132 * GROUP;
  private static final long MILLI = 1_000_000;
  private static final DeviceInfo CARD =
      TestDevices.with(
          TestDevices.info(Lane.Name.CUDA, 0, "Card", DeviceInfo.Kind.GPU), "compute_units", 132);

  private static IntToLongFunction waves(int wave, long nanos) {
    return count -> Math.ceilDiv(count, wave) * nanos;
  }

  private static Batches batches(int minBatch, int maxBatch, IntToLongFunction time) {
    Recipe tiny = TestPacks.tiny().recipe(Lane.Name.CUDA);
    Recipe recipe =
        new Recipe(
            tiny.memory(),
            tiny.batching(),
            List.of(),
            List.of(),
            null,
            tiny.hashes(),
            tiny.result(),
            minBatch,
            maxBatch,
            tiny.guarantees());
    return new Batches(
        CARD,
        recipe,
        GROUP,
        GROUP,
        (_, count) -> time.applyAsLong(count),
        count -> count / GROUP,
        _ -> Optional.empty());
  }

  private static Batches batches(IntToLongFunction time) {
    return batches(Recipe.MIN_BATCH, Recipe.MAX_BATCH, time);
  }

  @Test
  void aBatchIsWholeWavesAndAsLongAsAQuarterSecondAllows() {
    Random random = new Random(5);
    for (int i = 0; i < 500; i++) {
      int wave = ROUND * random.nextInt(1, 17);
      long nanos = (long) Math.pow(10, random.nextDouble(5, 9.5));
      Batches batches = batches(waves(wave, nanos));
      int batch = batches.timed(1);
      assertThat(batch % wave).isZero();
      assertThat(batch / wave * nanos).isLessThanOrEqualTo(Math.max(nanos, 220 * MILLI));
      assertThat(batch).matches(n -> n + wave > 1 << 24 || n / wave * nanos > 110 * MILLI);
      assertThat(batches.whyIdle(batch)).isEmpty();
    }
  }

  @Test
  void aSlowKernelReachesItsRateWhateverTheWaveAndTheContention() {
    Random random = new Random(6);
    for (int i = 0; i < 500; i++) {
      int wave = GROUP * random.nextInt(4, 2000);
      double contention = random.nextDouble();
      IntToLongFunction time =
          count -> (long) (300 * MILLI * (Math.ceilDiv(count, wave) + contention * count / wave));
      IntToLongFunction noisy =
          count -> (long) (time.applyAsLong(count) * random.nextDouble(1, 1.005));
      int batch = batches(noisy).timed(1);
      assertThat((double) batch / time.applyAsLong(batch))
          .as("wave %d, contention %f", wave, contention)
          .isGreaterThan(0.95 * wave / time.applyAsLong(wave));
    }
  }

  @Test
  void aDeviceWithNoWavesKeepsShortLaunches() {
    List<Integer> launched = new ArrayList<>();
    Batches batches =
        batches(
            count -> {
              launched.add(count);
              return count * MILLI;
            });
    assertThat(batches.timed(1)).isEqualTo(512);
    assertThat(launched).hasSizeLessThan(7).allMatch(count -> count <= 1024);
  }

  @Test
  void oneStallAnywhereLeavesMostOfTheRate() {
    for (int stalled = 1; stalled < 25; stalled++) {
      int stall = stalled;
      AtomicInteger launches = new AtomicInteger();
      IntToLongFunction time = waves(2 * ROUND, 150 * MILLI);
      int batch =
          batches(count -> time.applyAsLong(count) * (launches.incrementAndGet() == stall ? 9 : 1))
              .timed(1);
      assertThat(new Wave(2 * ROUND, false).filledBy(batch)).isGreaterThan(0.95);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "512, 512, 512, too few for one group on each of 132 compute units",
    "512, 32768, 32768, the rate was still rising",
    "80000, 80000, 80000, no whole number of waves"
  })
  void boundsThatLeavePartOfTheCardIdleAreNamed(int least, int most, int expected, String why) {
    Batches batches = batches(least, most, waves(4 * ROUND, 150 * MILLI));
    assertThat(batches.timed(1)).isEqualTo(expected);
    assertThat(batches.whyIdle(expected).orElseThrow()).contains(why);
  }

  @Test
  void boundsThatHoldWholeWavesAreNoWarning() {
    Batches batches = batches(70_000, 150_000, waves(4 * ROUND, 150 * MILLI));
    assertThat(batches.timed(1)).isEqualTo(8 * ROUND);
    assertThat(batches.whyIdle(8 * ROUND)).isEmpty();
  }

  @Test
  void aLackOfMemoryIsNamed() {
    Batches batches =
        batches(
            count -> {
              if (count > 40_000) {
                throw new OutOfMemoryException("full");
              }
              return 150 * MILLI;
            });
    assertThat(batches.timed(1)).isEqualTo(32768);
    assertThat(batches.whyIdle(32768).orElseThrow()).startsWith("the device's memory holds");
  }

  @Test
  void aPackMayRaiseTheCap() {
    IntToLongFunction time = waves(1 << 18, 30_000);
    assertThat(batches(time).timed(1)).isEqualTo(1 << 24);
    assertThat(batches(512, 1 << 30, time).timed(1)).isEqualTo(1 << 30);
  }

  @Test
  void slicesOfSlowWorkFillTheCardToo() {
    IntToLongFunction time = waves(32768, 300 * MILLI);
    List<Integer> counts = new ArrayList<>();
    LaunchSize.inSlices(
        1 << 20,
        1 << 24,
        32,
        (first, count) -> {
          assertThat(first).isEqualTo(counts.stream().mapToLong(each -> each).sum());
          counts.add(count);
          return time.applyAsLong(count);
        });
    assertThat(counts.stream().mapToInt(each -> each).sum()).isEqualTo(1 << 20);
    assertThat(counts).hasSizeLessThan(40).allMatch(count -> count <= 65536);
  }
}
