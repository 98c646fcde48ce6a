package gpubench.step.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.result.Rate;
import gpubench.stats.TimeSeries;
import gpubench.step.Sizes;
import gpubench.testing.TestRuns;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepTest {
  private static Optional<Knee> knee(double... rates) {
    return Knee.of(
            IntStream.range(0, rates.length)
                .mapToObj(i -> TestRuns.rate(8 << i, rates[i]))
                .toList())
        .figures();
  }

  @Test
  void anAutomaticSweepRunsFromInsideTheCacheToWhatFits() {
    assertThat(Sizes.automatic(50 << 10, 79_000))
        .containsExactly(4, 8, 16, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 8192);
    assertThat(Sizes.automatic(16, 3900)).startsWith(1, 2).endsWith(2048, 3584);
    assertThat(Sizes.automatic(6 << 10, 7)).containsExactly(1, 2, 4);
  }

  @Test
  void theKneeIsWhereHalfTheFallIsMadeAndAFlatSweepHasNone() {
    assertThat(knee(900, 1000, 950, 300, 210, 200)).contains(new Knee(32, 64, 5));
    assertThat(knee(800, 700, 300, 290, 20)).contains(new Knee(16, 32, 40));
    assertThat(knee(100, 95, 90)).isEmpty();
    assertThat(knee(100, 200, 400)).isEmpty();
  }

  @Test
  void aDipAndAFallWithinTheNoiseAreNoKnee() {
    assertThat(knee(330, 209, 268)).isEmpty();
    assertThat(knee(1000, 100, 900)).isEmpty();
    assertThat(knee(300, 290, 200)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"70,true", "100,false"})
  void threeNoisyBatchesShowAFallOnlyIfAllAreWellBelow(long slowestMillis, boolean clear) {
    assertThat(ofBatches(40, 50, slowestMillis).isClearlyAbove(ofBatches(95, 120, 160)))
        .isEqualTo(clear);
  }

  private static Rate ofBatches(long... millis) {
    TimeSeries series = new TimeSeries(1000);
    LongStream.of(millis).forEach(each -> series.add(1_000_000 * each));
    Rate plain = TestRuns.rate(1, (double) millis.length / LongStream.of(millis).sum());
    return TestRuns.with(
            TestRuns.start(TestRuns.plan()),
            "/raw",
            plain,
            "/raw/statistics",
            series.statistics().orElseThrow())
        .rate()
        .orElseThrow();
  }
}
