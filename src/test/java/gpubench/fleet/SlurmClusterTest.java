package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlurmClusterTest {
  @ParameterizedTest
  @ValueSource(strings = {"--clusters=gpu", "--cluster=gpu", "-Mgpu", "-M gpu"})
  void everySpellingBecomesOneThatLaterCommandsGet(String option) {
    assertThat(
            SlurmRequest.withClusterSpelledOut(
                List.of(option, "--cluster-constraint=x"), Map.of("SLURM_CLUSTERS", "other")))
        .containsExactly("--cluster-constraint=x", "--clusters=gpu");
  }

  @Test
  void aVariableCountsAndSeveralClustersAreRefused() {
    assertThat(SlurmRequest.withClusterSpelledOut(List.of(), Map.of("SBATCH_CLUSTERS", "gpu")))
        .containsExactly("--clusters=gpu");
    assertThatThrownBy(
            () -> SlurmRequest.withClusterSpelledOut(List.of("--clusters=a,b"), Map.of()))
        .hasMessageContaining("one cluster's name");
  }
}
