package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The one contract, on both lanes with both bindings. */
class DeviceContractIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"cuda", "opencl"})
  void bothBindingsKeepTheContractAndSeeTheSameDevice(String lane) throws Exception {
    Set<String> facts = new HashSet<>();
    for (String binding : List.of("panama", "jni")) {
      Cli cli =
          lane.equals("cuda")
              ? Cli.onCudaSim(folder, "--leaks")
              : Cli.onPocl(folder).with("POCL_MEMORY_LIMIT", "12");
      Cli.Result result =
          cli.running(DeviceContract.class)
              .with("JAVA_TOOL_OPTIONS", "-Dstdout.encoding=UTF-8 -Djava.io.tmpdir=" + folder)
              .run(lane + " " + binding)
              .expect(0);
      List<String> lines = result.out().lines().toList();
      assertThat(lines.subList(1, lines.size()))
          .as(binding)
          .hasSizeGreaterThan(5)
          .isEqualTo(
              DeviceContract.clauses().stream()
                  .map(clause -> clause.getName() + " holds")
                  .toList());
      assertThat(result.err()).doesNotContain("leak:");
      assertThat(lines.getFirst()).contains("\"binding\":\"" + binding);
      facts.add(lines.getFirst().replace("\"binding\":\"" + binding, ""));
    }
    assertThat(facts).hasSize(1);
  }
}
