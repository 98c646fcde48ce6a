package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A designer's own reference and generator, and --set. */
class OwnReferenceIT {
  private static final String HASH = "hash --on reference --header " + "00".repeat(32) + " ";
  private static final String COMMAND = "[\"python3\", \"reference.py\"]";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ["no-such-program"]                                    | cannot be started
          ["python3", "-c", "1 / 0"]                             | ended with status 1 with no answer for nonce 0000000000000000 at 16 MiB, after saying 'ZeroDivisionError
          ["sh", "-c", "read a; echo 0123456789abcdef"]          | ended with status 0 with no answer for nonce
          ["sleep", "100"], "seconds": 1                         | is too slow: it gave no answer in 1 s
          ["echo", "$(hostname)"]                                | printed '$(hostname)' for nonce
          ["echo", "abcd"]                                       | one line of 16 hex digits
          ["cat", "/dev/zero"]                                   | which is no hash
          ["python3", "-uc", "import os,sys\\nfor _ in sys.stdin: print(os.urandom(8).hex())"] | gives two answers
          """)
  void aFaultyReferenceIsNamedAsThat(String command, String message) throws Exception {
    TestPacks.edit(example(), "pack.json", COMMAND, command);
    assertThat(Cli.gpubench(folder).run("pack check pack").refusal())
        .contains("reference", message);
  }

  @Test
  void aReferenceThatCrashesAtOneSizeCostsOnlyThatSizeAndIsNotTheCardsFault() throws Exception {
    TestPacks.edit(
        example(), "reference.py", "MASK = 0x", "assert TABLE_WORDS > 1 << 19\nMASK = 0x");
    assertThat(Cli.onPocl(folder).run(AnyLaunchIT.SHORT + "--sweep 2,3").expect(0).err())
        .contains("reference.command", "at 2 MiB", "AssertionError")
        .doesNotContain("card");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().get(6)).matches("2:n/a / 3:" + SavedRun.RATE);
    assertThat(run.text("/sweep/1/checked_by")).isEqualTo("reference");
    assertThat(run.json().get("warnings"))
        .anyMatch(warning -> warning.asText().startsWith("no figure for sweep 2 MiB: "));
  }

  @Test
  void aCommandGetsTheParametersAndNoSecrets() throws Exception {
    TestPacks.edit(
        example(),
        "pack.json",
        COMMAND,
        "[\"sh\", \"-c\", \"env > seen; exec python3 reference.py\"]");
    Cli.gpubench(folder)
        .with("RUNPOD_API_KEY", "hidden")
        .with("UPLOAD_TOKEN", "hidden")
        .run(HASH + "--nonce 1 --pack pack --set rounds=3 --dataset-mib 5")
        .expect(0);
    assertThat(folder.resolve("pack/seen"))
        .content()
        .contains("GPUBENCH_ROUNDS=3\n", "GPUBENCH_WORDS=32\n", "GPUBENCH_DATASET_MIB=5\n")
        .doesNotContain("hidden");
  }

  @Test
  void storedVectorsFollowTheParametersAndLoseNothing() throws Exception {
    Path pack = example();
    Cli cli =
        Cli.gpubench(folder)
            .with("OCL_ICD_VENDORS", Files.createDirectory(folder.resolve("none")).toString());
    assertThat(cli.run("pack vectors pack --sweep 2,3").expect(0).out())
        .isEqualTo("stored 160 hashes in pack/vectors.json, at 2, 3, 16 MiB\n");
    assertThat(cli.run("pack vectors pack --sweep 4").expect(0).out())
        .endsWith("stored 192 hashes in pack/vectors.json, at 2, 3, 4, 16 MiB\n");
    String first = Files.readString(pack.resolve("vectors.json"));
    assertThat(cli.run("pack check pack --lane opencl --set words=8").expect(0).out())
        .contains("reference: runs python3 reference.py", "words 8", "stored vectors: not checked");
    TestPacks.edit(pack, "pack.json", "\"rounds\": 64", "\"rounds\": 65");
    assertThat(cli.run("pack check pack --lane opencl").expect(1).err()).contains("pack vectors");
    assertThat(cli.run("pack vectors pack").expect(0).out())
        .contains("192 old hashes are left out, since the reference contradicts");
    assertThat(cli.run("pack check pack --lane opencl").expect(0).out())
        .contains("reproduces the vectors");
    assertThat(pack.resolve("vectors.json.old2")).hasContent(first);
  }

  @Test
  void setGivesABuiltInFamilyTheHashOfANewPack() throws Exception {
    TestPacks.make(
        folder.resolve("made"),
        "warpmix",
        "made",
        Map.of(
            "--dataset-seed",
            "tiny",
            "--program-seed",
            "a,b",
            "--cache-mib",
            "1",
            "--dataset-mib",
            "2"));
    String hash = Cli.gpubench(folder).run(HASH + "--nonce 7 --pack made").expect(0).out();
    assertThat(
            Cli.onPocl(folder)
                .run(
                    HASH.replace("--on reference", "--on device")
                        + "--nonce 7 --pack tiny-mh --set program_seed=a,b --set"
                        + " dataset_mib=2")
                .expect(0)
                .out())
        .isEqualTo(hash);
    assertThat(Cli.gpubench(folder).run("gate --pack kawpow --set blocks=1").refusal())
        .contains("--set is 'blocks=1'", "block, dataset_mib");
    assertThat(Cli.gpubench(folder).run("gate --pack kawpow --set block=x").refusal())
        .contains("--set block is 'x'");
  }

  @Test
  void sixteenDigitsWithNoLetterStayDecimalWithAWarning() throws Exception {
    Cli.Result result =
        Cli.gpubench(folder).run(HASH + "--pack tiny-mh --nonce 0000000100000000").expect(0);
    assertThat(result.out()).startsWith("0000000005f5e100 ");
    assertThat(result.err()).contains("write 0x0000000100000000");
  }

  @Test
  void aGeneratorGivesTheGateAndRecompileTheirPrograms() throws Exception {
    Path pack = example();
    // The third program is wrong.
    Files.writeString(
        pack.resolve("generate.sh"),
        "echo \"#define ROUNDS $((GPUBENCH_PROGRAM == 7 ? 1 : GPUBENCH_PROGRAM))\"\n");
    TestPacks.edit(pack, "reference.py", "GPUBENCH_ROUNDS", "GPUBENCH_PROGRAM");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"rounds\": 64},",
        "\"program\": 5}, \"generator\": {\"command\": [\"sh\", \"generate.sh\"], \"file\":"
            + " \"program.h\"},");
    TestPacks.edit(pack, "pack.json", ", \"ROUNDS\": \"${rounds}\"", "");
    TestPacks.edit(pack, "pack.json", "[\"kernels.c\"]", "[\"program.h\", \"kernels.c\"]");
    assertThat(Cli.onPocl(folder).run("gate --pack pack --programs 3").expect(1).out())
        .contains("program 2 (program 6): PASS (96/96)", "program 3 (program 7): FAIL");
    Cli.onPocl(folder).run("gate --pack failed-program-3").expect(1);
    assertThat(
            Cli.onPocl(folder)
                .run("recompile pack --compiler opencl --iter 1 --set program=20 --json")
                .expect(0)
                .out())
        .contains("generate_ms");
  }

  private Path example() throws IOException {
    return TestPacks.example("two-stage", folder.resolve("pack"));
  }
}
