package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Fleets;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command guard, and packs whose sources lie elsewhere in a repository. */
class GuardIT {
  private static final String STORE = "digests[THREAD] = (u64)b << 32 | a;";
  // The threshold is so wide that the verdict does not depend on the machine's load.
  private static final String GUARD = "guard old new --seconds 20 --threshold 80";

  @TempDir Path folder;

  private Path starter(String name) {
    TestPacks.make(folder.resolve(name), "custom", "--dataset-mib 1");
    return folder.resolve(name);
  }

  private void smallTwoStage(String name) throws IOException {
    Path pack = TestPacks.example("two-stage", folder.resolve(name));
    TestPacks.edit(
        pack, "pack.json", "\"words\": 32, \"rounds\": 64", "\"words\": 2, \"rounds\": 4");
    TestPacks.edit(pack, "pack.json", "\"dataset_mib\": 16", "\"dataset_mib\": 1");
  }

  /** Makes the folders "bench" and "src", of which the second has the kernel. */
  private Path repository(String name) throws IOException {
    Path pack = starter(name + "/bench");
    Path source = Files.createDirectories(pack.resolveSibling("src")).resolve("kernel.c");
    Files.move(pack.resolve("kernel.c"), source);
    TestPacks.edit(pack, "pack.json", "\"kernel.c\"", "\"../src/kernel.c\"");
    return pack.getParent();
  }

  @Test
  void anUnchangedKernelIsOk() throws Exception {
    starter("old");
    starter("new");
    JsonNode result = Cli.onPocl(folder).run(GUARD + " --json").expect(0).json();
    assertThat(result.at("/verdict").asText()).isEqualTo("ok");
    assertThat(result.at("/compared_hashes").asLong()).isPositive();
    assertThat(result.at("/differences")).isEmpty();
    assertThat(result.at("/relative/pairs").asInt()).isGreaterThanOrEqualTo(30);
    assertThat(result.at("/relative/ratio").asDouble())
        .isBetween(result.at("/relative/low").asDouble(), result.at("/relative/high").asDouble());
    assertThat(Folders.list(folder, "results*")).isEmpty();
  }

  @Test
  void aKernelWithManyTimesTheWorkIsSlower() throws Exception {
    starter("old");
    String waste =
        "u32 waste = a; for (int i = 0; i < 4000; i++) waste = scramble(waste + b);"
            + " if (waste == 0 && words == 1) a = 0;";
    TestPacks.edit(starter("new"), "kernel.c", STORE, waste + STORE);
    assertThat(Cli.onPocl(folder).run("guard old new --seconds 20").expect(4).out())
        .containsPattern("verdict +\\| slower")
        .contains("99% interval", "NEW is slower than OLD, by an estimated");
  }

  @Test
  void tooLittleTimeIsUnclearAndFails() throws Exception {
    starter("old");
    starter("new");
    JsonNode result =
        Cli.onPocl(folder).run("guard old new --seconds 0.01 --json").expect(5).json();
    assertThat(result.at("/verdict").asText()).isEqualTo("unclear");
    assertThat(result.at("/relative").isMissingNode()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"new, NEW", "old, OLD"})
  void aRareWrongHashIsBlamedOnItsSideAndTheCommandRepeatsIt(String faulty, String side)
      throws Exception {
    smallTwoStage("old");
    smallTwoStage("new");
    TestPacks.edit(
        folder.resolve(faulty),
        "kernels.c",
        "digests[THREAD] = state;",
        "digests[THREAD] = state + ((first_nonce + THREAD) % 65536 == 54321 && first_nonce >> 48 >"
            + " 0);");
    Cli cli = Cli.onPocl(folder);
    JsonNode result = cli.run(GUARD + " --json").expect(1).json();
    JsonNode difference = result.at("/differences/0");
    assertThat(result.at("/verdict").asText()).isEqualTo("wrong");
    assertThat(difference.at("/nonce").asText()).endsWith("d431");
    assertThat(difference.at("/finding").asText())
        .isEqualTo("By the reference, " + side + " is wrong.");
    assertThat(
            cli.run(
                    difference
                        .at("/command")
                        .asText()
                        .replaceAll("gpubench |--(lane|device)[= ]\\w+ ", ""))
                .expect(0)
                .out())
        .contains(difference.get(faulty).asText())
        .doesNotContain(difference.get("reference").asText());
  }

  @Test
  void aWrongInlineKernelIsWrong() throws Exception {
    starter("old");
    TestPacks.edit(
        starter("new"),
        "kernel.c",
        "READ(index) table_word(index)",
        "READ(index) table_word(index + 1)");
    assertThat(Cli.onPocl(folder).run(GUARD).expect(1).out())
        .contains("The inline kernel of NEW is wrong");
  }

  @Test
  void anUnchangedFoundListAgreesOnCuda() throws Exception {
    TestPacks.example("found-list", folder.resolve("old"));
    TestPacks.example("found-list", folder.resolve("new"));
    JsonNode result =
        Cli.onCudaSim(folder).run("guard old new --seconds 0.01 --json").expect(5).json();
    assertThat(result.at("/compared_hashes").asLong()).isPositive();
    assertThat(result.at("/differences")).isEmpty();
  }

  @Test
  void aRareWrongHashOfAFoundListIsTracedToItsNonce() throws Exception {
    TestPacks.example("found-list", folder.resolve("old"));
    TestPacks.edit(
        TestPacks.example("found-list", folder.resolve("new")),
        "search.cl",
        "*header, nonce) > target",
        "*header, nonce + (nonce % 65536 == 54321)) > target");
    JsonNode result = Cli.onPocl(folder).run("guard old new --json").expect(1).json();
    assertThat(result.at("/differences/0/nonce").asText()).endsWith("d431");
  }

  @Test
  void aLimitedListIsComparedWithDigestsByItsHitsAlone() throws Exception {
    smallTwoStage("old");
    TestPacks.listing(
        folder.resolve("new"),
        "\"ONE_SLOT\": 1",
        "\"capacity\": 1, \"entry\": \"index\", \"empty\": \"0xffffffff\"");
    JsonNode result =
        Cli.onPocl(folder)
            .run("guard old new --seconds 30 --threshold 100 --json")
            .expect(0)
            .json();
    assertThat(result.at("/conclusion").asText()).startsWith("The hits agree");
    assertThat(result.at("/compared_hits").asLong())
        .isBetween(1L, result.at("/compared_hashes").asLong() - 1);
  }

  @Test
  void differentHashesAreRefused() throws Exception {
    TestPacks.example("two-stage", folder.resolve("old"));
    Path changed = TestPacks.example("two-stage", folder.resolve("new"));
    TestPacks.edit(changed, "pack.json", "\"rounds\": 64", "\"rounds\": 65");
    assertThat(Cli.onPocl(folder).run(GUARD).expect(2).err()).contains("are not the same hash");
  }

  @Test
  void anOldPackThatFailsItsGateGivesNoVerdict() throws Exception {
    TestPacks.edit(starter("old"), "kernel.c", STORE, "digests[THREAD] = a;");
    starter("new");
    Cli.Result result = Cli.onPocl(folder).run(GUARD).expect(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("OLD fails its gate");
  }

  @Test
  void theManualsWorkflowFailsAPullRequestThatBreaksTheKernel() throws Exception {
    Path repository = repository("new");
    Cli git =
        new Cli(
            repository,
            Needs.program("git").toString(),
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid");
    for (String command : List.of("init -b main", "add .", "commit -m base", "switch -c change")) {
      git.run(command).expect(0);
    }
    TestPacks.edit(repository, "src/kernel.c", "i < 64", "i < 63");
    for (String command :
        List.of("commit -am change", "switch --detach main", "merge --no-ff change -m merge")) {
      git.run(command).expect(0);
    }
    // Only the jar is in place, since a real checkout would build it again during the tests.
    Path launcher = Files.createDirectories(folder.resolve("gpubench/scripts")).resolve("run.sh");
    Files.writeString(launcher, "#!/bin/sh\n" + Fleets.REAL);
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    List<String> steps =
        Pattern.compile("(?m)^ +run: (.*)$")
            .matcher(Files.readString(Path.of("docs/guard.md")))
            .results()
            .map(step -> step.group(1))
            .toList();
    Cli runner =
        Cli.onPocl(folder)
            .startedBy("bash", "-eo", "pipefail")
            .with("PACK_FOLDER", "bench")
            .with("GITHUB_STEP_SUMMARY", "summary.md");

    assertThat(steps).hasSize(2);
    runner.run("-c", steps.getFirst()).expect(0);
    runner.run("-c", steps.getLast()).expect(1);

    assertThat(folder.resolve("old/src/kernel.c")).content().contains("i < 64");
    assertThat(folder.resolve("summary.md")).content().containsPattern("verdict +\\| wrong");
  }

  @Test
  void aRunStoresNothingOfAnOutsideFileThatTheCompilerQuotes() throws Exception {
    Path repository = repository("miner");
    Files.writeString(repository.resolve("src/private.h"), "#error hunter2\n");
    TestPacks.edit(
        repository, "src/kernel.c", "typedef struct {", "#include \"private.h\"\ntypedef struct {");
    Cli cli = Cli.onPocl(folder);

    assertThat(cli.run("run --quick --out out --pack miner/bench").expect(2).err())
        .contains("../src/private.h:1");
    try (Stream<Path> files = Files.walk(folder.resolve("out"))) {
      assertThat(files.filter(Files::isRegularFile))
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content().doesNotContain("hunter2"));
    }
    assertThat(cli.run("gate --pack miner/bench").expect(2).err()).contains("hunter2");
  }
}
