package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users' own kernels, on both lanes. */
class CustomPacksIT {
  private static final String SHORT =
      "run --pack pack --pack2 none --minutes 0.001 --batches 2 --no-compile-times --tune none"
          + " --no-ceiling ";
  private static final String STORE = "digests[THREAD] =";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "examples/sha256d, panama, 40",
    "examples/found-list, jni, 4",
    "src/test/resources/every-field, panama, 3"
  })
  void thePackPassesItsGateOnCuda(String pack, String binding, int vectors) throws Exception {
    assertThat(
            Cli.onCudaSim(folder)
                .run("gate --binding " + binding + " --pack", Path.of(pack).toAbsolutePath())
                .expect(0)
                .out())
        .endsWith("OVERALL: PASS (" + vectors + "/" + vectors + ")\n");
  }

  @Test
  void theGateChecksOrNamesEveryPartOfTheVectorsAndEveryOption() throws Exception {
    Path pack = TestPacks.example("found-list", folder.resolve("pack"));
    TestPacks.edit(
        pack, "vectors.json", "\"0000011bcef7bdbe\"", "\"0000011bcef7bdbe\", \"mix\": \"00\"");
    Cli cli = Cli.onPocl(folder).with("PACK2", "hourly");
    Cli.Result result = cli.run("gate --json --pack pack --dataset-mib 64 --sweep 128").expect(0);
    JsonNode gate = result.json().get("gate");
    assertThat(gate.get("total").asInt()).as("4 at its own size, and 1 at 64 MiB").isEqualTo(5);
    assertThat(gate.at("/not_checked/mix digests").asText()).contains("found list");
    assertThat(gate.at("/not_checked/vectors at other sizes").asText())
        .startsWith("4 hashes at 128, 256, 512, 1024 MiB");
    assertThat(result.err()).contains("not used by this command: --sweep, the variable PACK2.");

    assertThat(cli.run("gate --pack pack --dataset-mib 2").expect(2))
        .satisfies(
            refused -> assertThat(refused.out()).isEmpty(),
            refused -> assertThat(refused.err()).contains("cannot gate pack found-list at 2 MiB"));

    TestPacks.edit(pack, "vectors.json", "0000017df31396bb", "0000017df31396bc");
    assertThat(cli.run("gate --pack pack --dataset-mib 64").expect(1).out())
        .contains("(standalone) at 64 MiB: FAIL", "OVERALL: FAIL (4/5)");
  }

  @Test
  void everyFieldReachesTheKernelInEveryVariant() throws Exception {
    TestPacks.copy(Path.of("src/test/resources/every-field"), folder.resolve("pack"));
    // Compilers look in the working folder first, unless they are given a full path.
    Files.writeString(folder.resolve("types.h"), "#error another pack's file");
    SavedRun run = runWithTuning();
    assertThat(run.number("/raw/batch_nonces")).isBetween(1000.0, 5000.0);
    assertThat(run.json().at("/tuning/honest/candidates"))
        .hasSize(3)
        .noneMatch(candidate -> candidate.has("dropped"));
  }

  @Test
  void stepsThatAPackCannotDoReadNotApplicableWithTheReason() throws Exception {
    TestPacks.example("sha256d", folder.resolve("pack"));
    Cli.onPocl(folder).run(SHORT.replace("--no-ceiling", "--sweep 1,2")).expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().subList(6, 10)).containsExactly("1:n/a / 2:n/a", "n/a", "n/a", "n/a");
    assertThat(run.cells()).contains("40/40 PASS");
    assertThat(
            Stream.of("/sweep/0", "/inline", "/ceiling").map(step -> run.text(step + "/skipped")))
        .containsExactly(
            "pack sha256d has no dataset",
            "the pack has no inline kernel",
            "the pack does not say what a hash reads");
    assertThat(run.number("/raw/checked_hashes")).isPositive();
  }

  @Test
  void aFoundListIsCheckedWhereItHasVectorsAndMarkedWhereItHasNone() throws Exception {
    TestPacks.example("found-list", folder.resolve("pack"));
    SavedRun run = run("--sweep 2,64 --binding jni");
    assertThat(run.cells().get(6)).matches("2:[\\d.]+\\(unverified\\) / 64:[\\d.]+");
    assertThat(run.cells().get(7)).endsWith("(unverified)");
    assertThat(run.number("/sweep/0/checked_hashes")).isZero();
    assertThat(run.number("/sweep/1/checked_hashes")).isPositive();
    assertThat(run.json().get("warnings"))
        .anyMatch(
            warning -> warning.asText().startsWith("no hash could be checked in: sweep 2 MiB."));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          > target  | >= target                  | as the target; the kernel compares with <
          > target  | >> 8 > target >> 8         | but it is listed even with a target below that
          if (walk( | if (get_global_size(0) > 128 && *(volatile __global uint *)count) return; if (walk( | whole batch: FAIL
          = nonce;  | = get_global_offset(0);    | twice
          """)
  void aFoundListThatIsOffByOneStopsEarlyOrNamesOtherNoncesFailsTheGate(
      String from, String to, String line) throws Exception {
    TestPacks.edit(TestPacks.example("found-list", folder.resolve("pack")), "search.cl", from, to);
    assertThat(Cli.onPocl(folder).run("gate --pack pack").expect(1).out()).contains(line);
  }

  @Test
  void aVariantThatHashesOnlyTheStartOfItsBatchIsDroppedThoughItsVectorsPass() throws Exception {
    Path pack = TestPacks.copy(Path.of("src/test/resources/every-field"), folder.resolve("pack"));
    TestPacks.edit(pack, "pack.json", "\"${nonces_per_thread}\"", "3");
    TestPacks.edit(pack, "pack.json", "[3, 1], \"SPARE\": [1, 2]", "[3, 6]");
    ObjectNode vectors = (ObjectNode) Json.parse(Files.readString(pack.resolve("vectors.json")));
    Files.writeString(
        pack.resolve("vectors.json"), "{\"cases\": [" + vectors.at("/cases/0") + "]}");
    SavedRun run = runWithTuning();
    assertThat(run.text("/tuning/honest/candidates/1/dropped"))
        .startsWith("whole batch: FAIL")
        .contains("check nonces_per_thread");
    assertThat(run.text("/tuning/honest/chosen")).endsWith("lanes_per_thread=3");
  }

  @Test
  void theStarterRunsAndAWrongSizeIsCaughtByItsVectors() throws Exception {
    Cli.gpubench(folder).run("pack new pack --family custom --dataset-mib 1").expect(0);
    assertThat(run("--sweep none").number("/inline/ratio")).isPositive();
    TestPacks.edit(folder.resolve("pack"), "kernel.c", STORE, "if (words == 1 << 18) " + STORE);
    assertThat(Cli.onPocl(folder).run(SHORT + "--sweep 64 --out second").expect(1).err())
        .contains("spot check: FAIL for the hash kernel of pack pack at 64 MiB", "wrote no digest");
  }

  @Test
  void aReferenceSuppliesTheVectorsAndChecksAFoundListAtAnySize() throws Exception {
    Path pack = TestPacks.tinyAsAFoundList(folder.resolve("pack"));
    SavedRun run = run("--sweep 3");
    assertThat(run.cells()).contains("96/96 PASS").noneMatch(cell -> cell.contains("unverified"));
    assertThat(run.number("/sweep/0/checked_hashes")).isPositive();
    TestPacks.edit(
        pack,
        "pack.json",
        "\"dataset_bytes / 4\"",
        "\"dataset_bytes / 4 - dataset_mib % 2 * 999\"");
    assertThat(Cli.onPocl(folder).run(SHORT + "--sweep 3 --out second").expect(1).err())
        .contains("spot check: FAIL", "at 3 MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cuda   | pack.json      | {"u32": "nonce"}]  | {"u32": "nonce"}, {"u32": 1}] | cuda.hash has 3 arguments, but miner::search takes 2
          cuda   | pack.json      | {"u32": "nonce"}   | {"u64": "nonce"}              | has 8 bytes as arguments[1], but miner::search takes 4 bytes there
          cuda   | pack.json      | "miner::target"    | "miner::goal"                 | has no symbol named miner::goal
          opencl | pack.json      | {"buffer": "header"} | {"u64": 1}                  | has 8 bytes as arguments[4], but search takes a buffer there
          opencl | pack.json      | ${group_size}      | 64                            | runs in a group_size of 128, but search requires 64
          opencl | include/walk.h | FUNCTION u64 walk  | FUNCTION u65 walk             | include/walk.h:12
          """)
  void packCheckFindsWhatACompilerCan(
      String lane, String file, String from, String to, String message) throws Exception {
    TestPacks.edit(TestPacks.example("found-list", folder.resolve("pack")), file, from, to);
    assertThat(
            Cli.gpubench(folder)
                .with("OCL_ICD_VENDORS", Needs.pocl().toString())
                .with("GPUBENCH_NVRTC", Needs.nvrtc(12).toString())
                .run("pack check pack --lane " + lane)
                .expect(2)
                .err())
        .contains(message)
        .doesNotContain("gpubench-");
  }

  @Test
  void packCheckCountsArgumentsWithNoCompilerAtAll() throws Exception {
    TestPacks.edit(
        TestPacks.example("found-list", folder.resolve("pack")),
        "pack.json",
        "{\"buffer\": \"header\"},",
        "");
    assertThat(
            Cli.gpubench(folder)
                .with("OCL_ICD_VENDORS", Files.createDirectory(folder.resolve("none")).toString())
                .run("pack check pack --lane opencl")
                .refusal())
        .contains("opencl.hash has 5 arguments, but search takes 6");
  }

  private SavedRun runWithTuning() throws Exception {
    Cli.onPocl(folder)
        .withUsualLaunches()
        .run(SHORT.replace("--tune none", "--tune auto") + "--tune-seconds 600 --sweep none")
        .expect(0);
    return SavedRun.in(folder);
  }

  private SavedRun run(String options) throws Exception {
    Cli.onPocl(folder).run(SHORT + options).expect(0);
    return SavedRun.in(folder);
  }
}
