package gpubench.step.inline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.Failure;
import gpubench.result.GateResult;
import gpubench.result.Run;
import gpubench.step.RunPlan;
import gpubench.step.StepContext;
import gpubench.task.GateKernel;
import gpubench.testing.TestDevices;
import gpubench.testing.TestRuns;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class InlineStepTest implements StepContext.Recorder {
  private final RunPlan plan = TestRuns.plan();
  private Run run = TestRuns.start(plan);

  @Override
  public Run run() {
    return run;
  }

  @Override
  public void update(UnaryOperator<Run> change) {
    run = change.apply(run);
  }

  private void runWithAFailing(String check) {
    GateResult gate =
        new GateResult(96, 96, List.of(new GateResult.Check(check, false, "differs")), Map.of());
    new InlineStep()
        .run(
            new StepContext(
                plan,
                TestDevices.bench(Map.of(GateKernel.class, gate)),
                this,
                TestDevices.silent()));
  }

  @Test
  void aWrongKernelCostsOnlyTheRatio() {
    runWithAFailing("verify warp 0 (standalone)");
    assertThat(run.json().at("/inline/wrong_results").asBoolean()).isTrue();
  }

  @Test
  void aBadCacheStopsTheRun() {
    assertThatThrownBy(() -> runWithAFailing("cache check"))
        .extracting("failure")
        .isEqualTo(Failure.WRONG_RESULTS);
  }
}
