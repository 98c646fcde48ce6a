package gpubench.child.timing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A search of 3 s, for a kernel that takes 3 s to compile and 0.3 s to try. */
class TuningBudgetTest {
  private static int candidatesTried(double compileAllowance, boolean needCompiles) {
    TuningBudget budget = new TuningBudget(3, compileAllowance, 3, 0.3);
    double compile = needCompiles ? 3 : 0;
    int tried = 0;
    while (budget.allows(tried * (compile + 0.3), needCompiles)) {
      budget.record(compile, 0.3);
      tried++;
    }
    return tried;
  }

  @Test
  void aCandidateThatNeedsNoCompileIsNotChargedForOne() {
    assertThat(candidatesTried(0, false)).isEqualTo(7);
  }

  @Test
  void compilesAreFreeUpToTheAllowanceAndNoFurther() {
    assertThat(candidatesTried(9, true)).isEqualTo(3);
    assertThat(candidatesTried(0, true)).isZero();
  }
}
