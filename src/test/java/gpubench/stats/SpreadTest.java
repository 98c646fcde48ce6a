package gpubench.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpreadTest {
  private static Spread of(Random random, double real) {
    return Spread.of(
        Stream.generate(
                () -> {
                  double own = real * random.nextGaussian();
                  return Stream.generate(() -> own + 0.05 * random.nextGaussian())
                      .limit(12)
                      .toList();
                })
            .limit(20)
            .toList());
  }

  @Test
  void noiseAloneIsSeldomCalledReal() {
    Random random = new Random(3);

    assertThat(Stream.generate(() -> of(random, 0)).limit(60).filter(Spread::isReal))
        .hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void aSpreadAsLargeAsOneSamplesNoiseIsFoundAndMeasured() {
    Random random = new Random(4);
    List<Spread> spreads = Stream.generate(() -> of(random, 0.05)).limit(20).toList();

    assertThat(spreads).allMatch(Spread::isReal);
    assertThat(Spread.mean(spreads.stream().map(Spread::real).toList()))
        .isCloseTo(0.05, within(0.005));
    assertThat(Spread.mean(spreads.stream().map(Spread::noise).toList()))
        .isCloseTo(0.05 / Math.sqrt(12), within(0.001));
  }
}
