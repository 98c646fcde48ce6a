package gpubench.result;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.stats.TimeSeries;
import gpubench.testing.TestRuns;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WarningsTest {
  @Test
  void doubtsAreSaidInPlainWords() {
    Run run = TestRuns.start(TestRuns.plan("--precision", "1"));
    assertThat(Warnings.of(run)).isEmpty();
    TimeSeries slowing = new TimeSeries(1_000_000);
    LongStream.range(0, 100).forEach(i -> slowing.add(100_000_000 + i * 200_000));
    Tuning.Candidate dropped =
        new Tuning.Candidate("shape=local", null, null, false, "wrong\nlog", null);
    run =
        TestRuns.with(
            run,
            "/raw",
            TestRuns.rate(1, 9),
            "/raw/statistics",
            slowing.statistics().orElseThrow(),
            "/ceiling",
            new Ceiling(1, 4, 1e9, 1.15, true, "", 1, null, null),
            "/tuning/inline",
            new Tuning("", 1, List.of(dropped)));
    assertThat(Warnings.of(run))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .isEqualTo("the inline kernel's candidate shape=local was dropped: wrong"),
            line -> assertThat(line).contains("drifted", "15.14% lower"),
            line -> assertThat(line).contains("reached its cap", "1.00%"),
            line -> assertThat(line).contains("beat the measured ceiling", "in: raw."));
  }
}
