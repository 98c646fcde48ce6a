package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.pack.Packs;
import gpubench.testing.Cli;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Kernels that pass the vectors and then do less than they are credited with, and clocks that lie.
 */
class WrongRatesIT {
  private static final String RUN =
      "run --quick --no-compile-times --pack pack --pack2 none --sweep none --tune none --minutes"
          + " 0.01 ";
  private static final String FIRST = "  Words r[8];";
  private static final String STORE = "digests[THREAD] =";

  @TempDir Path folder;

  @Test
  void aFoundListThatSkipsATenthOfItsWarpsHasNoRateAndEndsTheWorker() throws Exception {
    Path pack = TestPacks.tinyAsAFoundList(folder.resolve("pack"));
    TestPacks.edit(
        pack,
        "hash.c",
        FIRST,
        "u64 warp = (first_nonce + nonce_index(0)) >> 5;\n"
            + "if (warp >> 40 != 0 && target <= 1ul << 62 && warp % 10 == 3) return;"
            + FIRST);
    assertThat(onPocl().run(RUN.replace("0.01", "0.03") + "--no-ceiling").expect(1).err())
        .contains("where the target predicts", "skips nonces");
    assertThat(SavedRun.in(folder).json().get("raw").has("mhash_per_s")).isFalse();

    // The worker recomputes every hit, so a tenth would take it a minute to prove.
    TestPacks.edit(
        pack, "hash.c", "<= 1ul << 62 && warp % 10 == 3", "< 1ul << 57 && warp % 2 == 1");
    String job = "job 1 " + "c3".repeat(32) + " 00ffffffffffffff 1000000000000 4000000\n";
    assertThat(onPocl().withInput(job).run("serve --tune none --pack pack").expect(1).out())
        .contains("error the worker stops")
        .doesNotContain("done 1");
  }

  // The faults lie beyond the vectors' nonces, so the gate cannot see them.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "(first_nonce + nonce_index(v)) % 800 != 0 && | wrote no digest",
        "(x[0].s3 ^= (first_nonce + nonce_index(v)) % 80 == 0) + 1ul && | got"
      })
  void aFewHashesThatAreSkippedOrWrongGiveNoRate(String condition, String words) throws Exception {
    TestPacks.edit(
        TestPacks.copyOfTiny(folder.resolve("pack")),
        "hash.c",
        "if (nonce_index(v) < count)",
        "if (((first_nonce + (1ul << 44)) >> 45 == 0 || ("
            + condition
            + " 1)) && nonce_index(v) < count)");
    assertThat(onPocl().run(RUN + "--no-ceiling --shape cpu").expect(1).err())
        .contains("FAIL", words);
    assertThat(SavedRun.in(folder).json().get("raw").has("mhash_per_s")).isFalse();
  }

  @Test
  void aKernelThatIsLazyAtAnotherSizeGivesNoRate() throws Exception {
    starterWith("if (words != 1 << 18 && THREAD >= 256) return;");
    assertThat(onPocl().run(RUN + "--no-ceiling --dataset-mib 2").expect(1).err())
        .contains("at 2 MiB", "wrote no digest");
  }

  @Test
  void aKernelThatIsRightOnlyNearItsVectorsIsDoubtfulEverywhere() throws Exception {
    Path pack = starterWith("");
    String near =
        Packs.inFolder(pack).vectors().warps().stream()
            .map(warp -> "nonce >> 6 != 0x" + Long.toHexString(warp.start() >>> 6) + "ul")
            .collect(Collectors.joining(" && "));
    TestPacks.edit(
        pack,
        "kernel.c",
        "  u32 a = ",
        "if (" + near + ") { digests[THREAD] = nonce * 3; return; }\n  u32 a = ");
    assertThat(onPocl().run(RUN).expect(0).err()).contains("times the ceiling", "vectors alone");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().get(3)).endsWith("(doubtful)");
    assertThat(run.text("/raw/checked_by")).isEqualTo("vectors");
    assertThat(run.json().get("doubts").findValuesAsText("kind")).contains("doubtful");

    Path cut = folder.resolve("cut short");
    Cli.Running endless = onPocl().start(RUN.replace("0.01", "10") + "--out", cut);
    endless.awaitSaved(cut, "result.json", "\"partial\": true");
    endless.process().destroy();
    endless.await().expect(143);
    assertThat(SavedRun.in(cut).text("/raw/doubtful")).contains("times the ceiling");
  }

  @Test
  void aShortTimerAndAShortEnergyCounterAreNamed() throws Exception {
    TestPacks.copyOfTiny(folder.resolve("pack"));
    Cli.onCudaSim(folder, "--timer-divisor", "4", "--energy-divisor", "2")
        .withLongLaunches()
        .run(RUN.replace("0.01", "0.07") + "--no-ceiling")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().get(3)).endsWith("(doubtful)");
    assertThat(run.text("/raw/doubtful")).contains("event timer", "wall clock");
    assertThat(run.text("/telemetry/contradiction")).contains("energy counter");
  }

  @Test
  void aPauseIsLeftOutAndASecondRunOnTheDeviceIsADoubtOfBoth(@TempDir Path other) throws Exception {
    starterWith("");
    Cli cli = onPocl().with("GPUBENCH_LOCK_DIR", folder.toString());
    Cli.Running first = cli.start(RUN.replace("0.01", "10") + "--no-ceiling");
    first.awaitSaved(folder, "result.json", "\"partial\": true");
    String children =
        first.process().descendants().map(child -> " " + child.pid()).collect(Collectors.joining());
    new Cli(folder, "bash", "-c", "kill -STOP" + children + "; sleep 2; kill -CONT" + children)
        .run("")
        .expect(0);
    cli.run(RUN + "--no-ceiling --out", other).expect(0);
    first.awaitSaved(folder, "result.json", "began on the same device");
    first.process().destroy();
    first.await().expect(143);

    assertThat(SavedRun.in(other).cells().getFirst()).contains("(shared");
    SavedRun paused = SavedRun.in(folder);
    assertThat(paused.json().get("doubts").findValuesAsText("kind")).contains("shared", "paused");
    assertThat(paused.number("/raw/left_out/paused")).isPositive();
  }

  private Cli onPocl() {
    return Cli.onPocl(folder).withLongLaunches();
  }

  private Path starterWith(String beforeStoring) throws Exception {
    Path pack = folder.resolve("pack");
    TestPacks.make(pack, "custom", "pack", Map.of("--dataset-mib", "1"));
    return TestPacks.edit(pack, "kernel.c", STORE, beforeStoring + STORE);
  }
}
