package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command that an error about the heap gives does work. */
class HeapIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"tiny-mh --set cache_mib=64", "argon2 --set memory_kib=65536 --set passes=1"})
  void followingTheAdviceGivesTheHash(String pack) throws Exception {
    String line =
        "hash --on reference --nonce 0 --count 1 --header " + "0".repeat(64) + " --pack " + pack;
    String refusal =
        Cli.gpubench(folder).startedBy(Cli.JAVA, "-Xmx48m", "-jar", Cli.JAR).run(line).refusal();
    String command = refusal.strip().replaceFirst(".*the same arguments to: ", "");

    Cli.Result result = new Cli(folder, "sh", "-c", command + " " + line).run("").expect(0);

    assertThat(command).contains("-Xmx1g");
    assertThat(result.out()).startsWith("0000000000000000 ");
  }
}
