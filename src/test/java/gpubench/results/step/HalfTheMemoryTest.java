package gpubench.results.step;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.step.TradeoffResult.TradeoffPoint;
import gpubench.testing.TestRuns;
import java.util.List;
import org.junit.jupiter.api.Test;

class HalfTheMemoryTest {
  private static TradeoffPoint point(double heldMib, double ratio) {
    return TradeoffPoint.of(
        0, heldMib, 1024, TestRuns.steady(1024, ratio), TestRuns.steady(1024, 1), null);
  }

  private static String inWords(double ofTheCeiling, TradeoffPoint... points) {
    return TradeoffResult.costOfHalfTheMemory(List.of(points), TestRuns.reaching(ofTheCeiling));
  }

  @Test
  void noVerdictRestsOnASlowHonestKernelOrOnNoise() {
    assertThat(inWords(0.2, point(512, 0.1)))
        .contains("10.0 times as long. This does not show whether");
    TradeoffPoint noisy =
        TradeoffPoint.of(
            0,
            512,
            1024,
            TestRuns.ofBatches(1024, 180, 220, 260),
            TestRuns.ofBatches(1024, 99, 100, 101),
            null);
    assertThat(inWords(1, noisy)).contains("2.20 times as long. The timings cannot tell");
  }

  @Test
  void timesAreInterpolatedAndNotRates() {
    assertThat(inWords(1, point(256, 0.1), point(768, 0.5)))
        .contains("(512 MiB in all) a hash takes about 6.00 times as long", "costs more time");
    assertThat(inWords(1, point(0, 0.5))).contains("about 1.50 times", "saves more memory");
  }

  @Test
  void nothingIsSaidOfASizeBelowEveryPoint() {
    assertThat(inWords(1, point(768, 0.25)))
        .contains("No point holds as little", "768 MiB, keeps 25.0%");
  }
}
