package gpubench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.fleet.Payload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RemoteRunTest {
  @Test
  void variablesTravelAsFlagsAndSecretsAndLocalPathsStay() {
    RemoteRun run =
        new RemoteRun(
            List.of(
                "--quick",
                "--minutes=2",
                "--pack",
                "examples/sha256d",
                "--pack2",
                "none",
                "--out",
                "x",
                "--upload-url",
                "http://127.0.0.1/?s=1",
                "--binding",
                "jni",
                "--json"),
            Map.of("MINUTES", "5", "ITER", "7", "LABEL", "night", "CUDA_ARCH", ""),
            false,
            Terminal.standard());
    assertThat(run.hostArguments(false))
        .containsExactlyInAnyOrder(
            "--binding=jni", "--iter=7", "--minutes=2", "--pack2=none", "--quick");
    assertThat(run.localPacks())
        .extracting(Payload.LocalPack::folder)
        .containsExactly(Path.of("examples/sha256d"));
    assertThat(run.labelPrefix()).isEqualTo("night-");
  }
}
