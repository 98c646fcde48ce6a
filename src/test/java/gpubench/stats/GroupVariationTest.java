package gpubench.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupVariationTest {
  private static GroupVariation of(Random random, double real) {
    return GroupVariation.of(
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

    assertThat(Stream.generate(() -> of(random, 0)).limit(60).filter(GroupVariation::isReal))
        .hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void aSpreadAsLargeAsOneSamplesNoiseIsFoundAndMeasured() {
    Random random = new Random(4);
    List<GroupVariation> spreads = Stream.generate(() -> of(random, 0.05)).limit(20).toList();

    assertThat(spreads).allMatch(GroupVariation::isReal);
    assertThat(GroupVariation.mean(spreads.stream().map(GroupVariation::real).toList()))
        .isCloseTo(0.05, within(0.005));
    assertThat(GroupVariation.mean(spreads.stream().map(GroupVariation::noise).toList()))
        .isCloseTo(0.05 / Math.sqrt(12), within(0.001));
  }
}
