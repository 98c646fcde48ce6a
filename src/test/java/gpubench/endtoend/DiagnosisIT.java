package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Order;
import gpubench.system.Folders;
import gpubench.system.Sha256;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What an author learns when a kernel fails, and the ways to look inside a pack. */
class DiagnosisIT {
  private static final String STORE = "digests[THREAD] = (u64)b << 32 | a;";
  private static final String NONCE = "first_nonce + THREAD";

  private static final String BRIEF =
      "run --pack pack --pack2 none --minutes 0.001 --batches 2 --no-compile-times --tune none"
          + " --no-ceiling --sweep none";

  @TempDir Path folder;
  private Path pack;

  @BeforeEach
  void makeTheStarter() {
    pack = folder.resolve("pack");
    TestPacks.make(pack, "custom", "--dataset-mib 1");
  }

  static Stream<Arguments> mistakesOfTheStarter() {
    String header = "{\"bytes\": \"header\"";
    return Stream.of(
        Arguments.of("pack.json", "\"little\"}", "\"big\"}", "digest.order to \"little\""),
        Arguments.of(
            "pack.json",
            header,
            header + ", \"order\": \"words\"",
            "hash.arguments[3].order to \"big\""),
        Arguments.of(
            "pack.json",
            "\"nonce\"}",
            "\"nonce\", \"order\": \"big\"}",
            "hash.arguments[4].order to \"little\""),
        Arguments.of(
            "kernel.c", NONCE, NONCE + " - 100", "hash.arguments[4].u64 to \"nonce + 100\""),
        Arguments.of("kernel.c", NONCE, NONCE + " + 1", "hash.arguments[4].u64 to \"nonce - 1\""),
        Arguments.of("kernel.c", NONCE, "first_nonce ^ THREAD", "aligned_launches to true"),
        Arguments.of(
            "kernel.c", STORE, "digests[5 * THREAD] = (u64)b << 32 | a;", "digest.stride to 40"),
        Arguments.of(
            "kernel.c",
            STORE,
            "digests[2 * THREAD + 1] = (u64)b << 32 | a;",
            "digest.first_at to 8, and digest.stride to 16"));
  }

  @ParameterizedTest
  @MethodSource("mistakesOfTheStarter")
  void theGateFailsAndNamesTheFieldAndItsValue(String file, String from, String to, String fix)
      throws Exception {
    TestPacks.edit(pack, file, from, to);
    Cli.Result result = Cli.onPocl(folder).run("gate --pack pack").expect(1);
    assertThat(result.out()).contains("OVERALL: FAIL");
    assertThat(result.err()).contains("In pack/pack.json, set " + fix + ". The vectors then pass.");
  }

  @Test
  void twoMistakesAreFoundTogetherInARunOnCuda() throws Exception {
    TestPacks.edit(pack, "pack.json", "\"little\"}", "\"words\"}");
    TestPacks.edit(pack, "pack.json", "\"header\"}", "\"header\", \"order\": \"little\"}");
    assertThat(Cli.onCudaSim(folder).run("run --quick --pack pack --sweep none").expect(1).err())
        .contains("set hash.arguments[3].order to \"big\", and digest.order to \"little\".");
    assertThat(SavedRun.in(folder).text("/status")).isEqualTo("gate-failed");
  }

  static Stream<Arguments> mistakesOfAFoundList() {
    return Stream.of(
        Arguments.of(
            "{\"u64\": \"target\"}\n      ]",
            "{\"u64\": \"target\", \"order\": \"big\"}]",
            "opencl.hash.arguments[5].order to \"little\""),
        Arguments.of(
            "\"header\", \"order\": \"little\"}}",
            "\"header\"}}",
            "opencl.buffers.header.data.order to \"little\""),
        Arguments.of(
            "\"entry\": \"u32\"", "\"entry\": \"index\"", "opencl.found.entry to \"u32\""));
  }

  @ParameterizedTest
  @MethodSource("mistakesOfAFoundList")
  void soItDoesForAFoundList(String from, String to, String fix) throws Exception {
    TestPacks.edit(TestPacks.example("found-list", folder.resolve("copy")), "pack.json", from, to);
    assertThat(Cli.onPocl(folder).run("gate --pack copy").expect(1).err())
        .contains("pack found-list (in copy) fails the gate", "set " + fix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "if (a == b + 1 && b == 7) digests[THREAD] = 0; # The output was never written",
        "if (THREAD % 4 == 0) digests[THREAD] = (u64)b << 32 | a; # 96 of 128 digests still hold"
            + " the value deadbeef",
        "digests[THREAD] = ((u64)b << 32 | a) + THREAD; # Only the first nonce of the group is"
            + " right",
        "digests[THREAD] = ((u64)b << 32 | a) + THREAD % 2; # Only 16 of 32 consecutive nonces are"
            + " right, at the places 0, 2, 4",
        "digests[THREAD] = a + ((GLOBAL u32 *)table)[THREAD]++; # Two launches of the same nonces"
            + " disagree",
        "digests[THREAD] = first_nonce; # Every nonce gets the same hash"
      })
  void withoutACorrectionItSaysWhatItSees(String store, String symptom) throws Exception {
    TestPacks.edit(pack, "kernel.c", STORE, store);
    assertThat(Cli.onPocl(folder).run("gate --pack pack").expect(1).err())
        .contains(symptom, "likely corrections", "--dump DIR")
        .doesNotContain("then pass");
  }

  @Test
  void aKernelThatXorsItsNonceRunsWithAlignedLaunches() throws Exception {
    TestPacks.edit(pack, "kernel.c", NONCE, "first_nonce ^ THREAD");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"group_size\": 128,",
        "\"group_size\": 128, \"aligned_launches\": true,");
    SavedRun run = runBriefly();
    assertThat(Long.bitCount((long) run.number("/raw/batch_nonces"))).isOne();
    assertThat(run.number("/raw/checked_hashes")).isPositive();
  }

  @Test
  void aDumpHasEveryBufferAfterEachStageAndItsDigestCanBePinned() throws Exception {
    Path stages = TestPacks.example("two-stage", folder.resolve("two-stage"));
    Cli cli = Cli.onPocl(folder);
    String hash = "hash --pack two-stage --nonce 0 --header " + "00".repeat(32) + " --dump dump";
    String printed = cli.run(hash).expect(0).out().strip().substring(17);
    Path dump = folder.resolve("dump");
    assertThat(Folders.list(dump, "*"))
        .map(step -> step.getFileName().toString())
        .containsExactly("0-setup", "1-gather", "2-walk");
    assertThat(dump.resolve("2-walk/table.bin")).hasSize(16 << 20);
    assertThat(Files.readAllBytes(dump.resolve("0-setup/scratch.bin")))
        .hasSize(128 * 32 * 4)
        .containsOnly(0);
    assertThat(
            Files.mismatch(
                dump.resolve("0-setup/scratch.bin"), dump.resolve("1-gather/scratch.bin")))
        .isNotNegative();
    assertThat(Files.readAllBytes(dump.resolve("2-walk/result.bin")))
        .startsWith(Order.LITTLE.arrange(HexFormat.of().parseHex(printed)));
    assertThat(cli.run(hash).refusal()).contains("dump is not an empty folder");

    String digest = Sha256.hex(Files.readAllBytes(dump.resolve("0-setup/table.bin")));
    TestPacks.edit(
        stages,
        "pack.json",
        "\"dataset_bytes\"}",
        "\"dataset_bytes\", \"sha256\": \"" + digest + "\"}");
    assertThat(cli.run("gate --pack two-stage").expect(0).out())
        .contains("dataset self-test of buffer table: PASS");
    TestPacks.edit(stages, "pack.json", "\"table.bytes / 4\",", "\"table.bytes / 4 - 1\",");
    assertThat(cli.run("gate --pack two-stage").expect(1).err())
        .contains("buffer table: FAIL", "set-up builds that buffer wrongly");
  }

  @Test
  void vectorsMayNameTheirOwnParametersAndAGeneratorMayDeriveAConstantFromThem() throws Exception {
    TestPacks.edit(pack, "kernel.c", STORE, "digests[THREAD] = ((u64)b << 32 | a) ^ SALT;");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"sources\": [",
        """
        "parameters": {"height": 0},
        "generator": {"command": ["sh", "-c", "echo '#define SALT' $GPUBENCH_HEIGHT"], "file": "salt.h"},
        "sources": ["salt.h",
        """);
    ObjectNode vectors = (ObjectNode) Json.parse(Files.readString(pack.resolve("vectors.json")));
    long first = HexFormat.fromHexDigitsToLong(vectors.at("/cases/0/hashes/0").asText());
    ObjectNode other = vectors.withArray("cases").addObject().put("hash", Text.hex(first ^ 5));
    other.set("nonce", vectors.at("/cases/0/nonce"));
    other.putObject("parameters").put("height", 5);
    Files.writeString(pack.resolve("vectors.json"), vectors.toString());
    Cli cli = Cli.onPocl(folder);
    assertThat(cli.run("gate --pack pack").expect(0).out())
        .contains("with height=5: PASS")
        .endsWith("PASS (97/97)\n");
    assertThat(cli.run("gate --pack pack:height=5").expect(0).out()).endsWith("PASS (1/1)\n");

    other.withObjectProperty("parameters").put("height", 6);
    Files.writeString(pack.resolve("vectors.json"), vectors.toString());
    assertThat(cli.run("gate --pack pack").expect(1).err()).contains("with height=6: FAIL");
  }

  @Test
  void kernelsMayShareTheirArgumentsAndFindHeadersThatAMacroNames() throws Exception {
    Files.writeString(
        Files.createDirectories(pack.resolve("deep/er")).resolve("zero.h"), "#define ZERO 0\n");
    Files.writeString(pack.resolve("deep/unused.h"), "#error never included\n");
    TestPacks.edit(
        pack,
        "kernel.c",
        "typedef struct {",
        """
        #define QUOTE(x) #x
        #define PATH(x) QUOTE(x)
        #include PATH(WHERE/zero.h)
        typedef struct {
        """);
    TestPacks.edit(
        pack,
        "kernel.c",
        "u64 first_nonce) {",
        "u64 first_nonce, GLOBAL u32 *pad, GLOBAL u32 *each) {");
    TestPacks.edit(
        pack,
        "kernel.c",
        STORE,
        "digests[THREAD] = ((u64)b << 32 | a) + pad[391] + each[THREAD % 64] + ZERO;");
    TestPacks.edit(
        pack,
        "kernel.c",
        "u32 first, u32 count) {",
        "GLOBAL u32 *slice) {\nu32 first = slice[0], count = slice[1];");
    ObjectNode manifest = (ObjectNode) Json.parse(Files.readString(pack.resolve("pack.json")));
    ArrayNode arguments = (ArrayNode) manifest.withObjectProperty("hash").remove("arguments");
    arguments.add(Json.parse("{\"buffer\": \"pad\"}")).add(Json.parse("{\"buffer\": \"each\"}"));
    StoredRuns.with(
        manifest,
        "/arguments",
        arguments,
        "/inline/arguments",
        null,
        "/defines/WHERE",
        "deep/er",
        "/buffers/pad/data/zeros",
        "4 * 392",
        "/buffers/each",
        Map.of("bytes", "4 * group_size", "clear", true),
        "/buffers/slice/data/bytes",
        List.of(Map.of("u32", "first"), Map.of("u32", "count")),
        "/setup",
        List.of(
            Map.of(
                "entry",
                "build_table",
                "items",
                "dataset_bytes / 4",
                "arguments",
                List.of(Map.of("buffer", "table"), Map.of("buffer", "slice")))));
    Files.writeString(pack.resolve("pack.json"), manifest.toString());
    assertThat(Packs.inFolder(pack).fileSha256())
        .containsKey("deep/er/zero.h")
        .doesNotContainKey("deep/unused.h");
    assertThat(runBriefly().number("/inline/ratio")).isPositive();
  }

  @Test
  void anInlineKernelMayTakeFewerNoncesForEachThread() throws Exception {
    TestPacks.edit(
        pack,
        "kernel.c",
        "  u64 nonce = " + NONCE + ";",
        """
        #ifndef RECOMPUTE
        #define EACH 2
        #else
        #define EACH 1
        #endif
        for (u32 n = THREAD * EACH; n < (THREAD + 1) * EACH; n++) {
        u64 nonce = first_nonce + n;
        """);
    TestPacks.edit(pack, "kernel.c", STORE, "digests[n] = (u64)b << 32 | a; }");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"group_size\": 128,",
        "\"group_size\": 128, \"nonces_per_thread\": 2,");
    TestPacks.edit(
        pack, "pack.json", "\"RECOMPUTE\": 1},", "\"RECOMPUTE\": 1}, \"nonces_per_thread\": 4,");
    assertThat(Cli.onPocl(folder).run(BRIEF + " --out wrong").expect(0).err())
        .contains("the inline kernel fails the gate", "Part of the output was never written");
    TestPacks.edit(pack, "pack.json", "\"nonces_per_thread\": 4,", "\"nonces_per_thread\": 1,");
    assertThat(runBriefly().number("/inline/ratio")).isPositive();
  }

  @Test
  void theMixInAListsEntriesIsChecked() throws Exception {
    TestPacks.edit(
        pack,
        "kernel.c",
        "u64 first_nonce) {",
        "u64 first_nonce, u64 target, GLOBAL u32 *count) {");
    TestPacks.edit(
        pack,
        "kernel.c",
        STORE,
        """
        if (((u64)b << 32 | a) <= target) {
          u32 slot = atomic_inc(count);
          if (slot < 256) digests[slot] = (u64)(a + 0) << 32 | THREAD;
        }
        """);
    ObjectNode vectors = (ObjectNode) Json.parse(Files.readString(pack.resolve("vectors.json")));
    for (JsonNode each : vectors.get("cases")) {
      each.get("hashes")
          .forEach(hash -> each.withArrayProperty("mixes").add(hash.asText().substring(8)));
    }
    Files.writeString(pack.resolve("vectors.json"), vectors.toString());
    TestPacks.edit(
        pack,
        "pack.json",
        "{\"u64\": \"nonce\"}",
        "{\"u64\": \"nonce\"}, {\"u64\": \"target\"}, {\"buffer\": \"result_count\"}");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"digest\": {\"bytes\": 8, \"order\": \"little\"}",
        """
        "found": {"target_bits": 64, "capacity": 256, "entry": "index", "stride": 8, "mix_at": 4, "mix_order": "little"}
        """);
    Cli cli = Cli.onPocl(folder);
    assertThat(cli.run("gate --pack pack").expect(0).out()).doesNotContain("mix digests");
    TestPacks.edit(pack, "kernel.c", "a + 0", "a + 1");
    assertThat(cli.run("gate --pack pack").expect(1).err()).contains("expected the mix");
  }

  @Test
  void packCheckShowsAndKeepsWhatTheCompilerMade() throws Exception {
    TestPacks.edit(
        pack,
        "kernel.c",
        STORE,
        "\n"
            + """
            #ifdef __CUDACC__
            __shared__ volatile u32 words_of_all[100];
            words_of_all[a % 100] = b;
            #endif

            """
            + STORE);
    String out =
        Cli.gpubench(folder)
            .with("PATH", Needs.cuobjdump().getParent() + ":" + System.getenv("PATH"))
            .run("pack check pack --keep kept")
            .expect(0)
            .out();
    assertThat(out)
        .containsPattern(
            "hash hash: \\d+ registers, 0 bytes of spills, 400 bytes of shared memory");
    Path kept = folder.resolve("kept");
    assertThat(kept.resolve("inline-hash.cu"))
        .content()
        .contains("#define RECOMPUTE 1", "#include \"files/kernel.c\"");
    assertThat(kept.resolve("files/kernel.c")).hasSameTextualContentAs(pack.resolve("kernel.c"));
    assertThat(kept.resolve("hash-hash.ptx"))
        .content()
        .contains(".entry hash")
        .doesNotContain("\0");
    assertThat(Files.readAllBytes(kept.resolve("hash-hash.cubin"))).startsWith(0x7f, 'E', 'L', 'F');
    assertThat(kept.resolve("hash-hash.sass")).content().contains("EXIT");
  }

  @Test
  void packCheckSaysWhichCompilerAPackNeeds() throws Exception {
    TestPacks.edit(
        pack,
        "kernel.c",
        "typedef struct {",
        """
        #if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
        #error only for NVRTC
        #endif
        typedef struct {
        """);
    assertThat(Cli.onCudaSim(folder).run("pack check pack").expect(0).err())
        .contains("this pack needs NVRTC", "only for NVRTC");
  }

  private SavedRun runBriefly() throws Exception {
    Cli.onPocl(folder).run(BRIEF).expect(0);
    return SavedRun.in(folder);
  }

  @Test
  void aGeneratorThatPrintsTooMuchIsToldTheLimit() throws Exception {
    TestPacks.edit(
        pack,
        "pack.json",
        "\"sources\": [",
        """
        "generator": {"command": ["yes"], "file": "long.h"},
        "sources": ["long.h",
        """);
    assertThat(Cli.gpubench(folder).run("pack check pack").refusal()).contains("16 MiB");
  }

  @Test
  void bitsOfAReferencesHashesThatAListDoesNotCompareAreNamed() throws Exception {
    Path shortened =
        TestPacks.listing(
            folder.resolve("shortened"),
            "",
            "\"capacity\": 4, \"entry\": \"u32\", \"order\": \"big\", \"count_at\": 0");
    TestPacks.edit(shortened, "reference.py", ":016x}", ":016x}00");
    assertThat(Cli.onPocl(folder).run("gate --pack shortened").expect(0).out())
        .contains("hash bits after the first 64: n/a");
  }
}
