package gpubench.step.tradeoff;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.TestRuns;
import java.util.List;
import org.junit.jupiter.api.Test;

class HalfTheMemoryTest {
  private static TradeoffPoint point(double heldMib, double ratio) {
    return TradeoffPoint.of(
        0, heldMib, 1024, TestRuns.rate(1024, ratio), TestRuns.rate(1024, 1), null);
  }

  @Test
  void timesAreInterpolatedAndNotRates() {
    assertThat(HalfTheMemory.inWords(List.of(point(256, 0.1), point(768, 0.5))))
        .contains("(512 MiB in all) a hash takes about 6.00 times as long", "costs more time");
    assertThat(HalfTheMemory.inWords(List.of(point(0, 0.5))))
        .contains("about 1.50 times", "saves more memory");
  }

  @Test
  void nothingIsSaidOfASizeBelowEveryPoint() {
    assertThat(HalfTheMemory.inWords(List.of(point(768, 0.25))))
        .contains("No point holds as little", "768 MiB, keeps 25.0%");
  }
}
