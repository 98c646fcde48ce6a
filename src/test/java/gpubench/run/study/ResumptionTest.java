package gpubench.run.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResumptionTest {
  private static final String SHA256 = TestPacks.tiny().sha256();

  private final Run planned =
      TestRuns.start(
          TestRuns.plan("--pack=tiny-mh")
              .as(
                  new StudyPoint(
                      "id", 1, "tiny-mh", Map.of(), false, Map.of(), null, SHA256, List.of()),
                  Path.of("study")));

  private static StudyPlan planWith(String sha256) {
    return planWith("tiny-mh", sha256);
  }

  private static StudyPlan planWith(String place, String sha256) {
    return new StudyPlan(
        StudyPlan.FORMAT,
        "id",
        List.of(new StudyPlan.Source(place, sha256, Map.of())),
        Map.of(),
        Map.of(),
        List.of(),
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

    assertThatThrownBy(() -> planWith(SHA256).compare(finished, planned))
        .hasMessageContaining(message);
  }

  @Test
  void aFolderWithoutKernelsOfItsOwnGetsTheNewOnesButMayNotBeEdited(@TempDir Path folder)
      throws IOException {
    TestPacks.copy(Path.of("packs/tiny-mh"), folder);
    TestPacks.edit(folder, "pack.json", "\"format\"", "\"max_batch\": 4096, \"format\"");
    String earlier = "0".repeat(64);
    StudyPlan plan = planWith(folder.toString(), earlier);
    Run edited = TestRuns.with(planned, "/options/study/pack_sha256", earlier);
    Run upgraded = TestRuns.with(edited, "/pack/files/hash.c", earlier);

    assertThat(GridPoint.allOf(plan)).hasSize(1);
    assertThat(plan.compare(upgraded, planned))
        .singleElement()
        .asString()
        .contains("the kernel of pack tiny-mh has changed");
    assertThatThrownBy(() -> plan.compare(edited, planned)).hasMessageContaining("Restore it");

    Files.writeString(folder.resolve("hash.c"), "// my own kernel");
    assertThatThrownBy(() -> GridPoint.allOf(plan))
        .hasMessageContaining("has changed since the study began");
  }

  @Test
  void whatAnUpgradeBringsIsAWarning() {
    Run finished = TestRuns.with(planned, "/device/driver", "1.0");
    StudyPlan earlier = planWith("0".repeat(64));

    assertThat(planWith(SHA256).compare(planned, planned)).isEmpty();
    assertThat(GridPoint.allOf(earlier)).hasSize(1);
    assertThat(earlier.compare(finished, planned))
        .satisfiesExactly(
            driver -> assertThat(driver).contains("began with driver 1.0"),
            kernels -> assertThat(kernels).contains("the kernel of pack tiny-mh has changed"));
  }
}
