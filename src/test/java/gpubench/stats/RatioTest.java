package gpubench.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RatioTest {
  @Test
  void aSequentialIntervalNeedsTenPairs() {
    assertThat(Ratio.ofPairsSoFar(Collections.nCopies(9, 1.0))).isEmpty();
    assertThat(Ratio.ofPairsSoFar(Collections.nCopies(10, 1.0))).contains(Ratio.ONE);
  }

  @Test
  void aSequentialIntervalThatIsLookedAtAfterEveryPairMissesAtMostOnceInAHundred() {
    SplittableRandom random = new SplittableRandom(1);
    int series = 2000;
    int misses = 0;
    for (int each = 0; each < series; each++) {
      List<Double> ratios = new ArrayList<>();
      boolean missed = false;
      while (ratios.size() < 100 && !missed) {
        ratios.add(Math.exp(random.nextGaussian()));
        missed = Ratio.ofPairsSoFar(ratios).filter(r -> r.low() > 1 || r.high() < 1).isPresent();
      }
      misses += missed ? 1 : 0;
    }

    assertThat(misses).isBetween(1, series / 100);
  }
}
