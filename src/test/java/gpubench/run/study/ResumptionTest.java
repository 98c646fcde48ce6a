package gpubench.run.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResumptionTest {
  private static final String SHA256 = TestPacks.tiny().sha256();

  private final Run planned =
      TestRuns.start(
          TestRuns.plan("--pack=tiny-mh")
              .as(
                  new StudyPoint("id", 1, "tiny-mh", Map.of(), false, Map.of(), null, SHA256),
                  Path.of("study")));

  private static StudyPlan planWith(String sha256) {
    return new StudyPlan(
        StudyPlan.FORMAT,
        "id",
        List.of(new StudyPlan.Source("tiny-mh", sha256)),
        Map.of(),
        Map.of(),
        List.of("--sweep=none", "--sweep=1,2"),
        List.of());
  }

  @ParameterizedTest
  @CsvSource({
    "/device/lane, opencl, began with --lane opencl",
    "/options/launch_ms, 5, began with GPUBENCH_LAUNCH_MS=5",
    "/pack/hash_id, other, pack tiny-mh has changed"
  })
  void whatTheUserCanUndoIsRefused(String pointer, String value, String message) {
    Run finished = TestRuns.with(planned, pointer, value);

    assertThatThrownBy(() -> Resumption.check(finished, planned, planWith(SHA256)))
        .hasMessageContaining(message);
  }

  @Test
  void whatAnUpgradeBringsIsAWarning() {
    Run finished = TestRuns.with(planned, "/device/driver", "1.0");
    StudyPlan earlier = planWith("0".repeat(64));

    assertThat(Resumption.check(planned, planned, planWith(SHA256))).isEmpty();
    assertThat(GridPoint.allOf(earlier)).hasSize(1);
    assertThat(Resumption.check(finished, planned, earlier))
        .satisfiesExactly(
            driver -> assertThat(driver).contains("began with driver 1.0"),
            kernels -> assertThat(kernels).contains("other kernels for pack tiny-mh"));
  }
}
