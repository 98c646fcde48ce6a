package gpubench.child.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class StepSlicesTest {
  @Test
  void launchesStayShortWhenTheLaterStepsTakeSixteenTimesAsLong() {
    long half = 16384;
    LongUnaryOperator nanosUpTo = step -> 9000 * (step + 15 * Math.max(0, step - half));
    StepSlices slices = new StepSlices(Expression.of(2 * half));
    List<Long> lengths = new ArrayList<>();
    for (int batch = 0; batch < 2; batch++) {
      slices.launch(
          Scope.of(""),
          64,
          1,
          scope -> {
            long nanos =
                nanosUpTo.applyAsLong(Expression.of("end_step").size(scope))
                    - nanosUpTo.applyAsLong(Expression.of("first_step").size(scope));
            lengths.add(nanos);
            return () -> nanos;
          });
    }
    assertThat(Collections.max(lengths)).isBetween(110_000_000L, 220_000_000L);
  }

  @Test
  void aHashOfSecondsIsCutIntoShortLaunchesThatTakeEveryStepOnce() {
    Random random = new Random(16);
    for (int trial = 0; trial < 100; trial++) {
      int steps = random.nextInt(2, 1 << 20);
      int loops = random.nextInt(1, 5);
      long nanosEach = random.nextInt(100, 50_000);
      StepSlices slices = new StepSlices(Expression.of(steps));
      for (int launch = 0; launch < 2; launch++) {
        long[] done = new long[loops];
        slices.launch(
            Scope.of(""),
            64,
            loops,
            scope -> {
              int loop = (int) Expression.of("loop").size(scope);
              assertThat(Expression.of("first_step").size(scope)).isEqualTo(done[loop]);
              long taken = Expression.of("end_step - first_step").size(scope);
              assertThat(taken * nanosEach).isBetween(1L, 220_000_000L);
              done[loop] += taken;
              return () -> taken * nanosEach;
            });
        assertThat(done).containsOnly(steps);
        assertThat(slices.hasTimed(Scope.of(""), 64)).isTrue();
        assertThat(slices.hasTimed(Scope.of(""), 65)).isFalse();
      }
    }
  }
}
