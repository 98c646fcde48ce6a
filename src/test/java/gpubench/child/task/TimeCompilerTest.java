package gpubench.child.task;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.task.CompileTasks.TimeCompiler;
import gpubench.device.Source;
import gpubench.results.step.CompileResult.CompileTiming;
import gpubench.results.step.CompileResult.TimedCompiler;
import gpubench.stats.Quantiles;
import gpubench.testing.TestDevices;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TimeCompilerTest {
  @Test
  void eachCompileSampleIsANewSourceAndTheFirstIsDiscarded() {
    Set<String> sources = new HashSet<>();
    CompileTiming timing =
        new TimeCompiler(TimedCompiler.NVRTC, null, null, 3)
            .time(
                salt -> {
                  sources.add(Source.of("test", "").salted(salt).text());
                  return 10 * sources.size();
                },
                "1",
                TestDevices.silent());
    assertThat(sources).hasSize(4);
    assertThat(timing.samplesMs()).containsExactly(20.0, 30.0, 40.0);
    assertThat(timing.medianMs()).isEqualTo(30);
    assertThat(Quantiles.median(List.of(9.0, 1.0, 2.0, 4.0))).isEqualTo(3.0);
  }
}
