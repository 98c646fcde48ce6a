package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script's own logic, in a bundle whose programs print what a card's would. */
class CheckCardIT {
  private static final String CPU = "  opencl 0: pthread-znver3 (CPU), driver 3.1, 2 compute units";
  private static final String AMD = "  opencl 1: Instinct (gfx942), driver 3635, 304 compute units";
  private static final String NVIDIA = "  cuda 0: NVIDIA H100, driver 580.1, 132 compute units";

  @TempDir Path folder;

  @BeforeEach
  void makeABundle() throws IOException {
    Files.copy(Path.of("scripts/check-card.sh"), folder.resolve("check-card.sh"));
    program("gpubench", "echo \"$*\" >>calls; [ \"$1\" != devices ] || cat devices");
    program(
        "runtime/bin/java",
        """
        case "$*" in *kawpow*) exit 3 ;; esac
        echo 'probe, million reads/s: median 28500, quartiles 1 and 2, from 1 to 2'
        case "$*" in *scrypt*) echo 'Mhash/s: median 0.0168, quartiles 1 and 2, from 1 to 2' ;; esac
        echo 'hash reads / probe: median 0.940, quartiles 1 and 2, from 1 to 2'
        """);
  }

  @Test
  void anAmdCardGetsOnlyOpenClAndTheTableComesLastWhateverFailed() throws Exception {
    String out = check(CPU, AMD, "  cuda: none: no driver").expect(1).out();
    List<String> calls = Files.readAllLines(folder.resolve("calls"));
    assertThat(calls.subList(1, calls.size())).allMatch(call -> call.contains("--lane opencl"));
    assertThat(calls.get(1)).startsWith("health ");
    assertThat(calls.get(2)).as("the row comes next").contains("--minutes 1");
    assertThat(out)
        .contains(
            "failed: figures-kawpow\n",
            "| probe, G reads/s | 28.5 | at least 28 | met | H100 28.75",
            "| genesis-mh over the probe | 0.94 | at least 0.95 | MISSED |",
            "| scrypt, hash/s | 16800 | at least 16912 | MISSED | hashcat",
            "| KawPow, Mhash/s | not measured |");
    assertThat(out.lines().toList().getLast()).matches("\\| seconds .* at most 3 .*");
  }

  @Test
  void cudaLeadsOnlyWhereItHasACompiler() throws Exception {
    check(NVIDIA, "    compiler: libnvrtc.so.13", AMD).expect(1);
    assertThat(Files.readString(folder.resolve("calls")))
        .containsSubsequence("--lane cuda --pack genesis-mh --minutes 1", "--lane opencl");
    assertThat(check(NVIDIA, CPU).expect(2).err()).contains("no lane has a usable GPU", "LANES");
  }

  @Test
  void runOptionsReplaceTheScriptsOwnOptions() throws Exception {
    Files.write(folder.resolve("devices"), List.of(AMD));
    new Cli(folder, "bash")
        .with("RUN_OPTIONS", "--minutes=3 --quick --pack2 hourly")
        .run("check-card.sh")
        .expect(1);
    assertThat(Files.readAllLines(folder.resolve("calls")))
        .contains(
            "--lane opencl --pack genesis-mh --out card-check --minutes=3 --quick --pack2 hourly",
            "--lane opencl --pack ethash --out card-check --minutes=3 --quick --pack2 hourly");
  }

  private Cli.Result check(String... devices) throws Exception {
    Files.write(folder.resolve("devices"), List.of(devices));
    return new Cli(folder, "bash").run("check-card.sh");
  }

  private void program(String name, String script) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
