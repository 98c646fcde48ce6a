package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands besides run, from the jar. */
class CommandsIT {
  private static final String HEADER = "00ff".repeat(16);

  @TempDir Path folder;

  @Test
  void theGatePrintsItsLinesAndWritesNothing() throws Exception {
    List<String> lines =
        Cli.onPocl(folder).run("gate --pack tiny-mh").expect(0).out().lines().toList();
    assertThat(lines)
        .map(line -> line.replaceFirst("PASS.*", "PASS"))
        .containsExactly(
            "cache check: PASS",
            "dataset self-test: PASS",
            "verify warp 0 (standalone): PASS",
            "verify warp 1 (standalone): PASS",
            "verify warp 2 (standalone): PASS",
            "verify warp 0 (in batch): PASS",
            "verify warp 1 (in batch): PASS",
            "verify warp 2 (in batch): PASS",
            "OVERALL: PASS");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"genesis-mh", "hourly"})
  void theFullSizePacksPassTheGate(String pack) throws Exception {
    JsonNode json =
        Cli.onPocl(folder).unhurried().run("gate --json --pack " + pack).expect(0).json();
    assertThat(json.at("/gate/passed").asInt()).isEqualTo(96);
    assertThat(json.at("/pack/name").asText()).isEqualTo(pack);
  }

  @Test
  void theGateFindsBadMemoryThatOnlyTheSizeAskedForReaches() throws Exception {
    Cli cli = Cli.onCudaSim(folder, "--flip-bit", "--flip-min-kib", "16384");
    cli.run("gate --pack tiny-mh").expect(0);
    assertThat(cli.run("gate --pack tiny-mh --dataset-mib 16").expect(1).out())
        .contains("dataset self-test at 16 MiB: FAIL", "OVERALL: FAIL");
  }

  @Test
  void oneChangedVectorFailsTheGateAndThePackCheck() throws Exception {
    // Under ./packs, it also takes the built-in pack's place.
    Path pack =
        TestPacks.edit(
            TestPacks.copyOfTiny(folder.resolve("packs/tiny-mh")),
            "vectors.json",
            TestPacks.A_TINY_VECTOR,
            "059c251ccc8c1f75");
    String difference = "nonce 0000000100000000: expected 059c251ccc8c1f75, got 059c251ccc8c1f74";
    assertThat(Cli.onPocl(folder).run("gate --pack tiny-mh").expect(1).out())
        .contains(difference, "OVERALL: FAIL (95/96)");
    assertThat(Cli.gpubench(folder).run("pack check", pack).expect(1).err()).contains(difference);
  }

  @ParameterizedTest
  @CsvSource({
    "program.h,0x,1+0x,verify warp 0 (standalone): FAIL",
    "fill.c,'line, 6','line, 5',cache check: FAIL",
    "dataset.h,'0u, DOMAIN_ITEM','1u, DOMAIN_ITEM',dataset self-test: FAIL"
  })
  void oneChangedKernelConstantFailsTheGate(String file, String from, String to, String line)
      throws Exception {
    TestPacks.edit(TestPacks.copyOfTiny(folder), file, from, to);
    assertThat(Cli.onPocl(folder).run("gate --pack .").expect(1).out())
        .contains(line, "OVERALL: FAIL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory-hard --cache-mib 3", "closed-form"})
  void aPackFromNewSeedsHashesAlikeOnDeviceInlineAndReference(String kind) throws Exception {
    Cli.gpubench(folder)
        .run(
            "pack new --dataset-mib 7 --dataset-seed @new --dataset-kind " + kind,
            "--program-seed",
            "a b",
            "my pack")
        .expect(0);
    assertThat(Cli.gpubench(folder).run("pack check", "my pack").expect(0).out())
        .contains("my pack", "OK");
    Set<String> outputs = new HashSet<>();
    for (String place : List.of("device", "inline", "reference")) {
      outputs.add(
          Cli.onPocl(folder)
              .run(
                  "hash --nonce 0xfffffff5 --count 700 --dataset-mib 5 --header "
                      + HEADER
                      + " --on "
                      + place,
                  "--pack",
                  "my pack")
              .expect(0)
              .out());
    }
    assertThat(outputs)
        .singleElement()
        .asString()
        .hasLineCount(700)
        .startsWith("00000000fffffff5 ")
        .contains("\n00000001000002b0 ");
  }

  @Test
  void theLargestDatasetHashesAlikeInlineAndOnTheReference() throws Exception {
    String command =
        "hash --pack tiny-mh --dataset-mib 16383 --nonce 0 --count 64 --header "
            + HEADER
            + " --on ";
    assertThat(Cli.onPocl(folder).run(command + "inline").expect(0).out())
        .hasLineCount(64)
        .isEqualTo(Cli.gpubench(folder).run(command + "reference").out());
  }

  @Test
  void hashGivesThePublishedVectorsUpToTheLastNonce() throws Exception {
    JsonNode published = TestPacks.published("tiny-mh");
    String command = "hash --pack tiny-mh --header " + published.get("header").asText();
    assertThat(
            Cli.onPocl(folder)
                .run(command + " --nonce 18446744073709531616 --count 20000")
                .expect(0)
                .out())
        .hasLineCount(20000)
        .endsWith("ffffffffffffffff " + published.at("/warps/2/hashes/31").asText() + "\n");
    assertThat(
            Cli.gpubench(folder).run(command + " --nonce 0xffffffffffffffff --count 2").refusal())
        .contains("--count", "at most 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"serve", "--serve"})
  void theWorkerSaysReadyAndEndsAtQuit(String command) throws Exception {
    String replies =
        Cli.onPocl(folder)
            .with("LABEL", "my pod")
            .withInput("\nhello\r\nquit\r\nnever read\n")
            .run(command + " --pack tiny-mh --tune none")
            .expect(0)
            .out();
    assertThat(replies.lines())
        .containsExactly(
            "ready opencl my_pod pack tiny-mh prepare 1",
            "error the command is 'hello', but must be job, prepare, use or quit.");
  }

  @Test
  void devicesListsWhatIsThereAndHowToGetTheRest() throws Exception {
    Cli cli = Cli.onPocl(folder).with("GPUBENCH_NVRTC", "/nowhere/libnvrtc.so");
    assertThat(cli.run("devices").expect(0).out())
        .contains("opencl 0: ", "(CPU)", "NVRTC: missing", "/nowhere/libnvrtc.so", "cuda-nvrtc");
    assertThat(cli.run("devices --json").expect(0).json().get("devices").findValuesAsText("kind"))
        .contains("cpu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --pack nope                 | no pack 'nope'
          gate --pack igneum-hourly   | not comparable
          --minuts 1                  | Did you mean --minutes?
          --lane opencl gate          | stands before the command
          hash --count 1              | --nonce
          pack                        | pack list
          pack new x --cache-mib 1025 | from 1 to 1024
          pack check .                | has no pack.json
          --out /dev/null/below       | Move the file that is in the way
          --out /proc                 | Give --out another folder
          """)
  void badInputGetsOneLineAndLeavesNothing(String arguments, String message) throws Exception {
    assertThat(Cli.gpubench(folder).run(arguments).refusal()).contains(message);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void withNoDeviceARunSaysWhatToInstall(@TempDir Path noVendors) throws Exception {
    Needs.pocl();
    assertThat(Cli.onOpenCl(folder, noVendors).run("run").refusal())
        .contains("no device found", "pocl-opencl-icd");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aSeedThatIsNoTextInAnyKnownEncodingIsRefusedRatherThanAltered() throws Exception {
    Cli shell =
        new Cli(
            folder,
            "sh",
            "-c",
            "exec \"$0\" -jar \"$1\" pack new x --program-seed \"$(printf '\\351')\"",
            Cli.JAVA,
            Cli.JAR);
    assertThat(shell.with("LC_ALL", "C").run("").refusal()).contains("Write it in UTF-8");
  }

  @Test
  void anOlderJavaHandsOverWithArgumentsAndExitStatus() throws Exception {
    Cli older =
        new Cli(folder, Needs.olderJava().toString(), "-jar", Cli.JAR)
            .with("JAVA_HOME", System.getProperty("java.home"));
    assertThat(older.run("pack list").expect(0).out().lines())
        .map(line -> line.replaceFirst(" .*", ""))
        .containsExactly(
            "genesis-mh",
            "hourly",
            "tiny-mh",
            "ethash",
            "kawpow",
            "fishhash",
            "autolykos2",
            "argon2",
            "scrypt");
    assertThat(older.run("--pack", "a b").refusal()).contains("no pack 'a b'");
  }

  @Test
  void aCommandsHelpListsOnlyWhatItUsesThoughItAcceptsTheRest() throws Exception {
    Cli cli = Cli.gpubench(folder);
    assertThat(cli.run("hash --help").expect(0).out())
        .contains("--nonce", "--tune-inline")
        .doesNotContain("--minutes", "--upload-url", "--json");
    assertThat(cli.run("run --help").expect(0).out()).contains("--minutes", "--upload-url");
    assertThat(cli.run("pack new --help").expect(0).out().replaceAll("\\s+", " "))
        .contains(
            "warpmix, ethash, kawpow, fishhash, autolykos2, argon2, scrypt, custom",
            "kawpow: the block's number (0)");
    String hash = "hash --pack tiny-mh --on reference --nonce 1 --header " + "00".repeat(32);
    Cli.Result withUnused = cli.run(hash + " --minutes 2 --quick --sweep 1").expect(0);
    assertThat(withUnused.out()).isEqualTo(cli.run(hash).out());
    assertThat(withUnused.err()).contains("not used by this command: --quick, --minutes, --sweep.");
  }
}
