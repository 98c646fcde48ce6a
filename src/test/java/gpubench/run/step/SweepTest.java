package gpubench.run.step;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.Run;
import gpubench.results.step.Fall;
import gpubench.results.step.Fall.Knee;
import gpubench.results.step.SweepResult;
import gpubench.testing.TestRuns;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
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
    assertThat(SweepSizes.automatic(50 << 10, 79_000))
        .containsExactly(4, 8, 16, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 8192);
    assertThat(SweepSizes.automatic(16, 3900)).startsWith(1, 2).endsWith(2048, 3584);
    assertThat(SweepSizes.automatic(6 << 10, 7)).containsExactly(1, 2, 4);
  }

  @Test
  void theKneeIsWhereHalfTheFallIsMadeAndAFlatSweepHasNone() {
    assertThat(knee(900, 1000, 950, 300, 210, 200))
        .contains(new Knee(32, 64, 5, List.of(8, 16, 32, 64, 128, 256)));
    assertThat(knee(800, 700, 300, 290, 20))
        .contains(new Knee(16, 32, 40, List.of(8, 16, 32, 64, 128)));
    assertThat(
            Knee.of(
                    List.of(
                        TestRuns.steady(8, 100),
                        TestRuns.steady(16, 51),
                        TestRuns.steady(32, 49),
                        TestRuns.steady(64, 10)))
                .figures())
        .map(Knee::toMib)
        .contains(16);
    assertThat(knee(100, 95, 90)).isEmpty();
    assertThat(knee(100, 200, 400)).isEmpty();
  }

  @Test
  void aDipAndAFallWithinTheNoiseAreNoKnee() {
    assertThat(knee(330, 209, 268)).isEmpty();
    assertThat(knee(1000, 100, 900)).isEmpty();
    assertThat(knee(1000, 100, 900, 100)).isEmpty();
    assertThat(knee(300, 290, 200)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"70,true", "100,false"})
  void threeNoisyBatchesShowAFallOnlyIfAllAreWellBelow(long slowestMillis, boolean clear) {
    assertThat(
            TestRuns.ofBatches(1, 40, 50, slowestMillis)
                .isClearlyAbove(TestRuns.ofBatches(1, 95, 120, 160)))
        .isEqualTo(clear);
  }

  @Test
  void theKneeAndTheCliffCoverTheSizeInsideTheCache() {
    Run run = swept(20, 1, 1, 0.4).with(raw(512, 1));
    assertThat(run.json().get("knee").toString())
        .isEqualTo("{\"from_mib\":8,\"to_mib\":512,\"fall\":50.0,\"sizes_mib\":[8,512,1024,2048]}");
    assertThat(Description.of(run).sentences())
        .anyMatch(
            line -> line.startsWith("The cliff: at 8 MiB it is 50.0 times as fast as at 2 GiB."));
    assertThat(FigureCheck.faults(run)).noneMatch(fault -> fault.contains("knee"));
    assertThat(FigureCheck.faults(TestRuns.with(run, "/knee/fall", 2.5)))
        .contains("knee.fall is 2.5, but the samples give 50");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1|1|1|1|1|No cliff: from 8 MiB to 4 GiB, the measured rate never falls by as much as a"
            + " fifth.",
        "5|1|1|1|1|The cliff: at 8 MiB it is 5.0 times as fast as at 512 MiB.",
        "1|1|1|1|0.5|The cliff: at 8 MiB it is 2.0 times as fast as at 4 GiB.",
        "1|3|1|1|1|The cliff: at 512 MiB it is 3.0 times as fast as at 1 GiB.",
        "1|1|0.2|1|1|The rate falls and rises again: at 8 MiB it is 5.0 times as fast as at 1 GiB,"
            + " but at 2 GiB it is back to 1.00 Mhash/s."
      })
  void theSentenceAgreesWithEverySizeThatWasMeasured(
      double inCache, double first, double second, double third, double raw, String sentence) {
    assertThat(
            Description.of(swept(inCache, first, second, third).with(raw(4096, raw))).sentences())
        .anyMatch(line -> line.startsWith(sentence));
  }

  @Test
  void aRawRunWithNoSizeInWholeMibIsNoPointOfTheSweep() {
    assertThat(Description.of(swept(1, 1, 1, 1).with(raw(0, 9))).sentences())
        .anyMatch(line -> line.startsWith("No cliff: from 8 MiB to 2 GiB"));
  }

  @Test
  void aFallWithinTheNoiseIsNeitherACliffNorItsAbsence() {
    assertThat(
            Fall.describe(
                List.of(TestRuns.ofBatches(8, 40, 50, 100), TestRuns.ofBatches(64, 95, 120, 160))))
        .isEqualTo(
            "The sweep cannot tell a cliff from noise: at 8 MiB it is 2.0 times as fast as at 64"
                + " MiB.");
  }

  private static MainRate raw(int mib, double rate) {
    return MainRate.of(Outcome.of(TestRuns.steady(mib, rate)), Outcome.pending(), 0);
  }

  /** A run with rates at 8 MiB, inside the cache, and from 512 to 2048 MiB. */
  private static Run swept(double inCache, double... rates) {
    SweepResult result =
        SweepResult.pending(List.of(512, 1024, 2048))
            .withInCache(Outcome.of(TestRuns.steady(8, inCache)));
    for (int i = 0; i < rates.length; i++) {
      result = result.with(512 << i, Outcome.of(TestRuns.steady(512 << i, rates[i])));
    }
    return TestRuns.start(TestRuns.plan()).with(result.withKnee(Optional.empty()));
  }
}
