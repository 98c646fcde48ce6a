package gpubench.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChanceTest {
  @Test
  void aCountThatStopsAtACapHasThePoissonMean() {
    assertThat(Chance.meanUpTo(1, 1)).isCloseTo(1 - Math.exp(-1), within(1e-12));
    assertThat(Chance.meanUpTo(2, 1)).isCloseTo(2 - 3 * Math.exp(-1), within(1e-12));
    assertThat(Chance.meanUpTo(1024, 512)).isBetween(511.999, 512.001);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.001, 3, 40, 1000, 10_000, 1e6})
  void anHonestCountRaisesAnAlarmLessThanOnceInAThousandMillionLooks(double expected) {
    double alarms = 0;
    double logOfChance = -expected;
    for (int count = 0; count < 2 * expected + 100; count++) {
      alarms += Chance.explains(count, expected) ? 0 : Math.exp(logOfChance);
      logOfChance += Math.log(expected / (count + 1));
    }

    assertThat(alarms).isPositive().isLessThan(1e-9);
  }

  @Test
  void tenThousandHitsShowAShortfallOfATenthEvenWithLuck() {
    assertThat(Chance.explains(9000 + 3 * Math.sqrt(9000), 10_000)).isFalse();
  }
}
