package gpubench.run.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.PackHandle;
import gpubench.results.Description;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Run;
import gpubench.results.step.InlineResult;
import gpubench.results.step.InlineResult.Shortcut;
import gpubench.run.process.ChildStarter;
import gpubench.system.error.WrongResultsException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestRuns;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    new InlineStep(InlineResult.NAME)
        .run(
            new StepContext(
                plan,
                ChildStarter.JVMS,
                TestDevices.bench(Map.of(GateKernel.class, gate)),
                PackHandle.next(),
                this,
                TestDevices.silent()));
  }

  @Test
  void aWrongKernelCostsOnlyTheRatio() {
    runWithAFailing("verify warp 0 (standalone)");
    assertThat(run.json().at("/inline/wrong_results").asBoolean()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0.93|0.1|, so storing it pays.",
        "0.93|1.74|, so storing it does not pay.",
        "0.55|0.1|, so storing it pays.",
        "0.55|1.74|. This does not show whether storing it pays, because the honest kernel reaches"
            + " only 55% of its ceiling",
        "0.1|1.74|. This does not show whether storing it pays, because the honest kernel reaches"
            + " only 10% of its ceiling",
        "0.1|0.02|. This does not show whether storing it pays, because the honest kernel reaches"
            + " only 10% of its ceiling",
        "0|0.1|. This does not show whether storing it pays, because the run has no usable ceiling",
        "1.6|0.1|. This does not show whether storing it pays, because the run has no usable",
        "0.93|1|. The timings are too close or too noisy to tell"
      })
  void aVerdictNeedsAnHonestKernelNearItsCeiling(double fraction, double ratio, String ending) {
    Shortcut shortcut = Shortcut.of(TestRuns.steady(1024, ratio), TestRuns.steady(1024, 1));
    Run measured = TestRuns.reaching(fraction).with(InlineResult.of(Outcome.of(shortcut), null));
    assertThat(Description.of(measured).sentences())
        .anyMatch(line -> line.contains("of the honest rate" + ending));
  }

  @Test
  void aBadCacheStopsTheRun() {
    assertThatThrownBy(() -> runWithAFailing("cache check"))
        .isInstanceOf(WrongResultsException.class);
  }
}
