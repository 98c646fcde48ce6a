package gpubench.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatisticsTest {
  private static final int SERIES = 1000;

  /** Batches of 100 ms on average: slow swings of one correlation, under plain noise. */
  private static LongSupplier batches(
      Random random, double correlation, double swing, double noise) {
    double[] level = {random.nextGaussian()};
    return () -> {
      level[0] =
          correlation * level[0] + Math.sqrt(1 - correlation * correlation) * random.nextGaussian();
      return Math.round(1e8 * (1 + swing * level[0] + noise * random.nextGaussian()));
    };
  }

  private static TimeSeries series(int count, LongSupplier nanos) {
    TimeSeries series = new TimeSeries(1_000_000);
    LongStream.generate(nanos).limit(count).forEach(series::add);
    return series;
  }

  private static boolean holdsTheTruth(Statistics statistics) {
    return statistics.ci95LowMhashPerS() <= 10 && 10 <= statistics.ci95HighMhashPerS();
  }

  @ParameterizedTest
  @CsvSource({
    "3,0,0,0.93",
    "20,0,0,0.93",
    "20,0.5,0,0.93",
    "20,0.9,0,0.91",
    "300,0,0,0.93",
    "300,0.9,0,0.93",
    "300,0.9,0.05,0.91",
    "3000,0.99,0,0.93",
    "3000,0.99,0.05,0.91"
  })
  void theIntervalCoversTheTrueRateOfCorrelatedBatches(
      int count, double correlation, double noise, double atLeast) {
    Random random = new Random(17);
    double covered =
        Stream.generate(
                () ->
                    series(count, batches(random, correlation, 0.03, noise))
                        .statistics()
                        .orElseThrow())
            .limit(SERIES)
            .filter(StatisticsTest::holdsTheTruth)
            .count();
    System.out.println(
        "coverage of "
            + count
            + " batches, correlation "
            + correlation
            + ", noise "
            + noise
            + ": "
            + covered / SERIES);
    assertThat(covered / SERIES).isBetween(atLeast, 0.995);
  }

  @Test
  void stoppingAtAPrecisionKeepsTheCoverage() {
    Random random = new Random(18);
    int covered = 0;
    for (int run = 0; run < SERIES; run++) {
      LongSupplier nanos = batches(random, 0.8, 0.01, 0.005);
      TimeSeries series = new TimeSeries(1_000_000);
      for (int looks = 0;
          looks < 2;
          looks = series.statistics().orElseThrow().reaches(0.005) ? looks + 1 : 0) {
        LongStream.generate(nanos).limit(20).forEach(series::add);
      }
      covered += holdsTheTruth(series.statistics().orElseThrow()) ? 1 : 0;
    }
    System.out.println("coverage after stopping at 0.5%: " + (double) covered / SERIES);
    assertThat(covered).isBetween(930, 995);
  }

  @Test
  void aSeriesOfAnyLengthStaysBoundedAndLosesNoTime() {
    TimeSeries.Points points = series(1_000_003, () -> 2_000_000).points();
    assertThat(points.seconds()).hasSizeBetween(256, 512);
    assertThat(points.seconds().stream().mapToDouble(each -> each).sum())
        .isCloseTo(2000.006, within(1e-6));
    assertThat(points.mhashPerS())
        .allSatisfy(rate -> assertThat(rate).isCloseTo(500, within(1e-6)));
  }

  @Test
  void percentilesAndDriftAreThoseOfTheRates() {
    AtomicInteger batch = new AtomicInteger();
    Statistics falling =
        series(101, () -> Math.round(1e9 / (200 - batch.getAndIncrement())))
            .statistics()
            .orElseThrow();
    assertThat(
            new double[] {
              falling.p5MhashPerS(),
              falling.medianMhashPerS(),
              falling.p95MhashPerS(),
              falling.drift()
            })
        .containsExactly(new double[] {105, 150, 195, 104.42 / 195.46 - 1}, within(1e-3));
    assertThat(falling.drifted()).isTrue();
    assertThat(falling.reaches(0.2)).as("narrow enough, but not steady").isFalse();
    assertThat(series(1, () -> 1).statistics()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9, 16, 70})
  void theMediansIntervalHoldsItAndStallsDoNotWidenIt(int count) {
    Random random = new Random(20);
    int covered = 0;
    List<Double> widths = new ArrayList<>();
    for (int run = 0; run < SERIES; run++) {
      // One sample in twenty is stalled a hundredfold, on either side of the ratio.
      List<Double> ratios =
          Stream.generate(
                  () -> Math.exp(random.nextGaussian() * (random.nextInt(20) == 0 ? 5 : 0.05)))
              .limit(count)
              .toList();
      double noise = Quantiles.noiseOfTheMedian(ratios).orElseThrow();
      covered += Math.abs(Math.log(Quantiles.median(ratios))) <= noise ? 1 : 0;
      widths.add(noise);
    }
    assertThat(covered).isGreaterThan(945);
    assertThat(Quantiles.median(widths)).isLessThan(0.3 / Math.sqrt(count));
    assertThat(Quantiles.noiseOfTheMedian(List.of(1.0, 1.0, 1.0, 1.0, 1.0))).isEmpty();
  }

  @Test
  void noiseAloneSeldomPassesForDrift() {
    Random random = new Random(19);
    assertThat(
            Stream.generate(() -> series(30, batches(random, 0, 0, 0.1)).statistics().orElseThrow())
                .limit(SERIES)
                .filter(Statistics::drifted)
                .count())
        .isLessThan(30);
  }
}
