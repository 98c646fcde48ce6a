package gpubench.run.study;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StudyFolderTest {
  @Test
  void theStoredStudyOpensWithItsPlanAndEveryPoint(@TempDir Path folder) throws Exception {
    Path study =
        TestPacks.copy(Path.of("src/test/resources/stored/study-1"), folder.resolve("study"));

    StudyPlan plan = StudyFolder.planIn(study);

    assertThat(plan.vary()).isEqualTo(Map.of("program_seed", List.of("a", "b")));
    assertThat(plan.options()).contains("--stored=50", "--programs=2", "--memory=4");
    assertThat(Runs.load(List.of(study)))
        .map(run -> StudyPoint.of(run.result()).orElseThrow().repeat())
        .containsExactlyInAnyOrder(false, false, true);
  }
}
