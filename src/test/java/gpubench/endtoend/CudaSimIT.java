package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import gpubench.testing.Needs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CudaSimIT {
  @Test
  void theSimulatedDriverPassesItsOwnCases(@TempDir Path folder) throws Exception {
    assertThat(
            new Cli(folder, Needs.cudaSim().resolveSibling("selftest").toString())
                .run("")
                .expect(0)
                .out())
        .containsPattern("(?m)^([1-9]\\d*) of \\1 passed$");
  }
}
