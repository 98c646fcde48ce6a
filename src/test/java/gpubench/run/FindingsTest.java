package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Variant;
import gpubench.recipe.Role;
import gpubench.result.Ceiling;
import gpubench.result.Rate;
import gpubench.result.Tuning;
import gpubench.stats.TimeSeries;
import gpubench.text.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FindingsTest {
  private static RunRecord swept(double... rates) {
    RunRecord run = TestRuns.record("--sweep", "none");
    for (int i = 0; i < rates.length; i++) {
      run.sweep.put(8 << i, new Outcome.Measured<>(TestRuns.rate(8 << i, rates[i])));
    }
    return run;
  }

  @Test
  void anAutomaticSweepRunsFromInsideTheCacheToWhatFits() {
    assertThat(Sweep.automatic(50 << 10, 79_000))
        .containsExactly(4, 8, 16, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 8192);
    assertThat(Sweep.automatic(16, 3900)).startsWith(1, 2).endsWith(2048, 3584);
    assertThat(Sweep.automatic(6 << 10, 7)).containsExactly(1, 2, 4);
  }

  @Test
  void theKneeIsWhereHalfTheFallIsMadeAndAFlatSweepHasNone() {
    assertThat(Sweep.knee(swept(900, 1000, 950, 300, 210, 200).sweep).measured())
        .contains(new Sweep.Knee(32, 64, 5));
    assertThat(Sweep.knee(swept(800, 700, 300, 290, 20).sweep).measured())
        .contains(new Sweep.Knee(16, 32, 40));
    assertThat(Sweep.knee(swept(100, 95, 90).sweep).measured()).isEmpty();
    assertThat(Sweep.knee(swept(100, 200, 400).sweep).measured()).isEmpty();
  }

  @Test
  void doubtsAreSaidInPlainWords() {
    RunRecord run = TestRuns.record("--precision", "1");
    assertThat(Findings.warnings(run)).isEmpty();
    TimeSeries slowing = new TimeSeries(1_000_000);
    LongStream.range(0, 100).forEach(i -> slowing.add(100_000_000 + i * 200_000));
    run.raw =
        new Outcome.Measured<>(
            Json.value(
                ((ObjectNode) Json.tree(TestRuns.rate(1, 9)))
                    .set("statistics", Json.tree(slowing.statistics().orElseThrow())),
                Rate.class));
    run.ceilingByStep.put(
        "raw", new Outcome.Measured<>(new Ceiling(1, 4, 1e9, 1.15, true, "", 1, null, null)));
    run.tuning.put(
        Role.INLINE,
        new Outcome.Measured<>(
            new Tuning(
                Variant.DEFAULT,
                1,
                List.of(
                    new Tuning.Candidate(
                        new Variant("local", Map.of()), null, null, false, "wrong\nlog", null)))));
    assertThat(Findings.warnings(run))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .isEqualTo("the inline kernel's candidate shape=local was dropped: wrong"),
            line -> assertThat(line).contains("drifted", "15.14% lower"),
            line -> assertThat(line).contains("reached its cap", "1.00%"),
            line -> assertThat(line).contains("beat the measured ceiling", "in: raw."));
  }
}
