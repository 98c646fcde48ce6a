package gpubench.run;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.Failure;
import gpubench.bench.Bench;
import gpubench.result.GateResult;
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
    Bench bench =
        TestDevices.answering(
            Bench.class,
            Map.of(
                "timeLength",
                TestRuns.rate(1, 1),
                "gate",
                new GateResult(
                    96,
                    96,
                    List.of(new GateResult.Check(failingCheck, false, "differs")),
                    Map.of())));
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
