package gpubench.run;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.Failure;
import gpubench.result.GateResult;
import gpubench.result.Usage;
import gpubench.task.Bench;
import gpubench.task.GateKernel;
import gpubench.task.ReleasePack;
import gpubench.testing.TestDevices;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeasurementsTest {
  @TempDir Path out;

  private Measurements withInlineGate(String failingCheck) {
    RunRecord run =
        TestRuns.record(
            "--pack2",
            "none",
            "--sweep",
            "none",
            "--tune",
            "none",
            "--no-ceiling",
            "--out",
            out.toString());
    Map<Class<?>, Object> answers =
        Map.of(
            TimeLength.class,
            TestRuns.rate(1, 1),
            ReleasePack.class,
            new Usage(Map.of(), 1, null),
            GateKernel.class,
            new GateResult(
                96, 96, List.of(new GateResult.Check(failingCheck, false, "differs")), Map.of()));
    Bench bench = TestDevices.bench(answers);
    RunLog log = new RunLog(TestDevices.silent());
    return new Measurements(bench, run.plan, run.device, new Steps(new RunFolder(run, log), log));
  }

  @Test
  void aBadCacheAtTheInlineGateStopsTheRunWhereAWrongKernelDoesNot() {
    assertThatCode(withInlineGate("verify warp 0 (standalone)")::takeAll)
        .doesNotThrowAnyException();
    assertThatThrownBy(withInlineGate("cache check")::takeAll)
        .extracting("failure")
        .isEqualTo(Failure.WRONG_RESULTS);
  }
}
