package gpubench.results;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.TestRuns;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An interval is printed only where it means something. */
class IntervalsTest {
  private static Run runOf(Rate raw) {
    return TestRuns.with(TestRuns.start(TestRuns.plan()), "/raw", raw);
  }

  @Test
  void aFewUnsteadyBatchesGetAWarningAndNoInterval() {
    Rate unsteady = TestRuns.ofBatches(1, 100, 110, 200, 400, 500);
    assertThat(unsteady.intervalInWords())
        .isEqualTo("no useful interval: most of its 5 batches ran at 0.00210 to 0.00982");
    assertThat(Doubts.of(runOf(unsteady))).map(Doubt::kind).containsExactly("interval");
    assertThat(Doubts.of(runOf(TestRuns.rate(1, 1)))).map(Doubt::kind).containsExactly("interval");
  }

  @Test
  void aFewSteadyBatchesKeepTheirInterval() {
    Rate steady = TestRuns.ofBatches(1, 100, 101, 100, 101, 100);
    assertThat(steady.intervalInWords()).startsWith("95% interval 0.009");
    assertThat(Doubts.of(runOf(steady))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0.93|0.02|That is 93% of the ceiling, so the limit is the memory.",
        "0.82|0.1|That is 82% of the ceiling (95% interval 74% to 91%), which does not tell whether"
            + " the memory is the limit.",
        "0.15|4.1|That is 15% of the ceiling, but without a useful interval the run cannot tell"
            + " what the limit is.",
        "0.93||That is 93% of the ceiling, but without a useful interval the run cannot tell what"
            + " the limit is.",
        "0.15||That is 15% of the ceiling, so the limit is more the arithmetic or the kernel than"
            + " the memory."
      })
  void theCeilingsVerdictFollowsFromItsInterval(double fraction, Double noise, String sentence) {
    assertThat(new Ceiling(1, 4, 1e9, fraction, noise, false, "", 1, null, null).verdict())
        .isEqualTo(sentence);
  }
}
