package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals, bad cards and full disks. */
class FaultsIT {
  private static final String RUN =
      "run --quick --no-compile-times --tune none --no-ceiling --batches 1 --pack tiny-mh --pack2"
          + " none --sweep none --minutes ";

  @TempDir Path folder;

  @Test
  void ctrlCEndsInTimeWithTheFiguresSoFarAndNoChild() throws Exception {
    Cli.Running running =
        asATerminalsJob(Cli.onPocl(folder).withLongLaunches())
            .start(RUN + "10 --json --shape local");
    running.awaitSaved(folder, "result.json", "\"partial\": true");
    List<ProcessHandle> children = running.process().descendants().toList();
    assertThat(Path.of("/proc/" + children.getFirst().pid() + "/maps"))
        .as("the JVM's signal handlers are guarded from LLVM")
        .content()
        .contains("libjsig", "libLLVM");
    signalJob("INT", running);
    assertThat(running.process().waitFor(3, TimeUnit.SECONDS)).isTrue();
    Cli.Result result = running.await().expect(130);
    assertThat(children).noneMatch(ProcessHandle::isAlive);
    SavedRun run = SavedRun.in(folder);
    assertThat(result.json()).isEqualTo(run.json());
    assertThat(run.text("/status")).isEqualTo("interrupted");
    assertThat(run.number("/raw/mhash_per_s")).isPositive();
    assertThat(run.number("/raw/checked_hashes")).isGreaterThanOrEqualTo(512);
  }

  @Test
  void sigtermEndsInTimeEvenWhileAKernelHangs() throws Exception {
    Cli.Running running = Cli.onCudaSim(folder, "--hang-launch", "1").start(RUN + "10");
    running.awaitSaved(folder, "run.log", "run folder");
    List<ProcessHandle> children = running.process().descendants().toList();
    running.process().destroy();
    assertThat(running.process().waitFor(3, TimeUnit.SECONDS)).isTrue();
    assertThat(running.await().expect(143).err()).doesNotContain("gpubench: ");
    assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    assertThat(SavedRun.in(folder).text("/status")).isEqualTo("interrupted");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void afterSigkillTheFolderIsReadableAndTheRestEndsByItself(
      boolean underOlderJava, @TempDir Path scratch) throws Exception {
    Cli.Running running =
        Cli.onCudaSim(folder, "--hang-launch", "1")
            .startedBy(underOlderJava ? Needs.olderJava().toString() : Cli.JAVA, "-jar", Cli.JAR)
            .with("JAVA_HOME", System.getProperty("java.home"))
            .with("TMPDIR", scratch.toString())
            .start(RUN + "10");
    running.awaitSaved(folder, "run.log", "run folder");
    List<ProcessHandle> children = running.process().descendants().toList();
    running.process().destroyForcibly();
    assertThat(children).isNotEmpty().allSatisfy(child -> child.onExit().get(1, TimeUnit.MINUTES));
    running.await().expect(137);
    assertThat(
            Json.parse(
                    Files.readString(Folders.list(folder, "*").getFirst().resolve("result.json")))
                .get("status")
                .asText())
        .isIn("running", "interrupted");
    // A child that was just starting is not among those that were awaited.
    for (int tries = 0; tries < 300 && !Folders.list(scratch, "gpubench-*").isEmpty(); tries++) {
      Thread.sleep(100);
    }
    assertThat(Folders.list(scratch, "gpubench-*")).isEmpty();
  }

  @Test
  void aDroppedConnectionDoesNotEndTheRunAndASecondRunIsKeptOffTheCard(@TempDir Path second)
      throws Exception {
    Cli.Running running =
        asATerminalsJob(
                Cli.onCudaSim(folder).under("bash", "-c", "exec \"$@\" > >(true) 2>&1", "bash"))
            .with("GPUBENCH_LOCK_DIR", folder.toString())
            .start(RUN + "0.1");
    running.awaitSaved(folder, "run.log", "run folder");
    signalJob("HUP", running);
    assertThat(
            Cli.onCudaSim(second)
                .with("GPUBENCH_LOCK_DIR", folder.toString())
                .run(RUN + "0.1")
                .refusal())
        .contains("already being measured", "process " + running.process().pid());
    assertThat(second).isEmptyDirectory();
    running.await().expect(0);
    assertThat(SavedRun.in(folder).text("/status")).isEqualTo("complete");
  }

  @Test
  void aRunWhoseDiskFillsIsSavedElsewhere() throws Exception {
    Files.createDirectory(folder.resolve("disk"));
    Cli cli =
        Cli.onCudaSim(folder)
            .under(
                "sh",
                "-c",
                """
                mount -t tmpfs -o size=1m none disk
                "$@" --out disk & run=$!
                until grep -qs 'OVERALL' disk/*/gate.txt || ! kill -0 $run; do sleep 0.1; done
                cat /dev/zero >disk/filler 2>/dev/null; sleep 0.5; cat /dev/zero >>disk/filler 2>/dev/null
                wait $run
                """,
                "sh")
            .under(Needs.mountNamespace());
    Cli.Result result = cli.with("GPUBENCH_PATIENCE", "3").run(RUN + "0.03").expect(3);
    Path saved =
        Path.of(result.err().replaceFirst("(?s).*The run is saved in (.*) instead.*", "$1"));
    SavedRun run = SavedRun.at(saved);
    Folders.discard(saved.getParent());

    assertThat(result.err()).contains("No space left on device");
    assertThat(result.out()).contains("96/96 PASS");
    assertThat(run.text("/status")).isEqualTo("complete");
  }

  @Test
  void aFullTemporaryFolderIsNamedRatherThanTheKernel() throws Exception {
    Cli cli =
        Cli.onPocl(folder)
            .with("TMPDIR", folder.toString())
            .with("POCL_CACHE_DIR", folder.toString())
            .under("sh", "-c", "mount -t tmpfs -o size=4k none . && exec \"$@\"", "sh")
            .under(Needs.mountNamespace());
    assertThat(cli.run("gate --pack tiny-mh").expect(3).err()).contains("is full", "TMPDIR");
  }

  // With long launches, building and gating take at most about 30, so launch 45 falls in the raw
  // run.
  @ParameterizedTest
  @CsvSource({
    "--flip-bit 5,1,gate-failed,cache check: FAIL",
    "--flip-one-word --flip-min-kib 4096 --flip-bit 5,1,gate-failed,dataset self-test: FAIL (word"
        + " 349525:",
    "--flip-one-word --flip-min-kib 4096 --flip-bit 45,1,wrong-results,check",
    "--fail-launch 9,3,failed,the device failed",
    "--hang-launch 9,3,failed,the device hung: no answer for 2"
  })
  void aFaultyCardGivesNoRate(String fault, int exitStatus, String status, String message)
      throws Exception {
    assertThat(
            Cli.onCudaSim(folder, fault.split(" ", -1))
                .withLongLaunches()
                .run(RUN + "0.15")
                .expect(exitStatus)
                .err())
        .contains(message)
        .doesNotContain("Mhash");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/status")).isEqualTo(status);
    assertThat(run.json().get("raw").has("mhash_per_s")).isFalse();
  }

  /** With a process group of its own and no signal ignored, whatever started the tests. */
  private static Cli asATerminalsJob(Cli cli) {
    return cli.under("setsid", "env", "--default-signal");
  }

  private void signalJob(String signal, Cli.Running running) throws Exception {
    new Cli(folder, "bash", "-c", "kill -" + signal + " -- -" + running.process().pid())
        .run("")
        .expect(0);
  }
}
