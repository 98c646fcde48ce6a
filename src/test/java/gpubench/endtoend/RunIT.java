package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import gpubench.system.Folders;
import gpubench.system.Sha256;
import gpubench.testing.Cli;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole runs on PoCL, with small packs. */
class RunIT {
  private static final String SHORT =
      "run --minutes 0.001 --batches 1 --no-compile-times --tune none --no-ceiling --pack pack ";
  private static final String STORE = "if (nonce_index(v) < count) write_hashes";

  @TempDir Path folder;
  private Path pack;

  @BeforeEach
  void copyPack() throws IOException {
    pack = TestPacks.copyOfTiny(folder.resolve("pack"));
  }

  @Test
  void aRunLeavesAFullRowAndAFolderThatAgreesWithIt() throws Exception {
    Path scratch = Files.createDirectory(folder.resolve("my tmp"));
    Cli cli =
        Cli.onPocl(folder)
            .unhurried()
            .with("POCL_MEMORY_LIMIT", "1")
            .with("API_KEY", "s3cret")
            .with("TMPDIR", scratch.toString());
    Cli.Result result =
        cli.run(
                "--quick --tune-inline lanes_per_thread=64 --price-per-hour 3.6 --minutes 0.01"
                    + " --batches 2 --iter 2 --pack tiny-mh --dataset-mib 6 --sweep 1,8 --json"
                    + " --out a/b --pack2",
                TestPacks.closedForm(folder.resolve("second")))
            .expect(0);

    SavedRun run = SavedRun.in(folder.resolve("a/b"));
    assertThat(result.json()).isEqualTo(run.json());
    assertThat(run.files())
        .containsExactlyInAnyOrder(
            "run.log",
            "device.txt",
            "serve-ready.txt",
            "gate.txt",
            "tuning.txt",
            "raw.txt",
            "sweep-1.txt",
            "sweep-8.txt",
            "pack2.txt",
            "inline.txt",
            "clbuild.txt",
            "row.md",
            "result.json",
            "report.html",
            "SHA256SUMS");
    assertThat(folder.resolve("a/b/results.md"))
        .hasSameTextualContentAs(run.folder().resolve("row.md"));
    assertThat(run.folder().resolve("serve-ready.txt"))
        .hasContent("ready opencl " + run.text("/label") + " pack tiny-mh prepare 1");
    assertThat(
            Stream.of(
                    "/schema",
                    "/device/lane",
                    "/device/binding",
                    "/device/kind",
                    "/device/toolkit",
                    "/build/shape",
                    "/gate/total",
                    "/raw/dataset_mib",
                    "/pack2/name",
                    "/pack/sha256")
                .map(run::text))
        .containsExactly(
            "1",
            "opencl",
            "panama",
            "cpu",
            "opencl",
            "cpu",
            "96",
            "6",
            "small-cf",
            TestPacks.tiny().sha256());
    assertThat(Stream.of("/raw", "/sweep/0", "/sweep/1", "/pack2", "/inline"))
        .allMatch(step -> run.number(step + "/checked_hashes") >= 8 * 32);
    assertThat(run.number("/raw/hashes") / run.number("/raw/seconds") / 1e6)
        .isCloseTo(run.number("/raw/mhash_per_s"), withinPercentage(1e-6));
    assertThat(run.number("/inline/ratio"))
        .isEqualTo(run.number("/inline/mhash_per_s") / run.number("/inline/honest_mhash_per_s"));
    assertThat(run.json().at("/recompile/opencl/samples_ms")).hasSize(2);
    assertThat(run.text("/recompile/nvrtc/skipped")).contains("does not list the measured device");

    assertThat(run.number("/ceiling/fraction"))
        .isCloseTo(
            run.number("/raw/mhash_per_s") * 128e6 / run.number("/ceiling/reads_per_s"),
            withinPercentage(1e-6));
    assertThat(
            Stream.of(
                    "/ceiling/streaming_gb_per_s",
                    "/sweep/0/ceiling/fraction",
                    "/pack2/ceiling/fraction",
                    "/raw/statistics/ci95_low_mhash_per_s",
                    "/provenance/peak_host_mib",
                    "/provenance/peak_device_mib",
                    "/provenance/step_seconds/raw",
                    "/provenance/binaries/tiny-mh honest/bytes")
                .map(run::number))
        .allMatch(figure -> figure > 0);
    assertThat(run.json().at("/provenance/binaries")).hasSize(1);
    assertThat(run.number("/cost/per_terahash") * run.number("/raw/mhash_per_s"))
        .isCloseTo(1000, withinPercentage(1e-6));
    assertThat(run.json().at("/tuning/honest/candidates")).hasSize(8);
    assertThat(run.text("/tuning/inline/skipped")).isEqualTo("pinned to lanes_per_thread=64");
    assertThat(run.text("/telemetry/skipped")).contains("sensors");
    assertThat(run.text("/pack/files/hash.c"))
        .isEqualTo(Sha256.hex(Files.readAllBytes(pack.resolve("hash.c"))));
    List<String> cells = run.cells();
    assertThat(cells.getLast()).matches("\\d+");
    assertThat(cells)
        .hasSize(15)
        .filteredOn(cell -> cell.contains("n/a"))
        .containsExactly(cells.get(10), cells.get(11));
    assertThat(cells.getFirst()).endsWith("(CPU)");
    assertThat(cells.get(3)).isEqualTo(Text.rate(run.number("/raw/mhash_per_s")));
    assertThat(Folders.list(run.folder(), "*"))
        .allSatisfy(file -> assertThat(file).content().doesNotContain("s3cret"));
    assertThat(result.err())
        .doesNotContain("\r", "\u001b")
        .contains("runs tiny-mh on 6 MiB at " + cells.get(3), "8 MiB █");
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void aWrongInlineKernelAndSizesThatDoNotFitCostOnlyTheirCells() throws Exception {
    TestPacks.edit(pack, "recompute.h", "index & 8u", "index & 16u");
    Cli.Result result =
        Cli.onPocl(folder)
            .with("POCL_MEMORY_LIMIT", "1")
            .run(SHORT + "--pack2 none --sweep 2,2048,99999")
            .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(result.out()).isEqualTo(Files.readString(folder.resolve("results.md")));
    assertThat(run.cells().subList(7, 10)).containsExactly("n/a", "n/a(vectors)", "n/a(vectors)");
    assertThat(run.cells().getLast()).matches("\\d+\\(cached\\)");
    assertThat(run.cells().get(6)).matches("2:" + SavedRun.RATE + " / 2048:n/a / 99999:n/a");
    assertThat(run.text("/sweep/1/skipped")).contains("2048 MiB dataset does not fit");
    assertThat(run.json().get("inline").has("mhash_per_s")).isFalse();
  }

  @Test
  void anInlineKernelThatIsWrongOnlyWhenTimedCostsOnlyTheRatio() throws Exception {
    TestPacks.edit(
        pack,
        "inline.c",
        "mulhi(address->of[v], dataset_words)",
        "mulhi(address->of[v], 1048576u)");
    Cli.onPocl(folder)
        .run(SHORT + "--pack2 none --sweep none --dataset-mib 2 --tune-inline auto")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/inline/gate/passed")).isEqualTo("96");
    assertThat(run.text("/inline/skipped")).contains("spot check: FAIL");
    assertThat(run.cells().get(9)).isEqualTo("n/a(vectors)");
  }

  @Test
  void oneWrongVectorStopsTheRunBeforeAnythingIsTimed() throws Exception {
    TestPacks.edit(pack, "vectors.json", TestPacks.A_TINY_VECTOR, "0".repeat(16));
    assertThat(Cli.onPocl(folder).run(SHORT).expect(1).err()).doesNotContain("Mhash");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/status")).isEqualTo("gate-failed");
    assertThat(run.files())
        .contains("gate.txt")
        .doesNotContain("raw.txt", "row.md", "serve-ready.txt");
  }

  @Test
  void aWrongSecondPackGivesNoRow() throws Exception {
    Path second =
        TestPacks.edit(
            TestPacks.closedForm(folder.resolve("second")), "hash.c", "pass < 8", "pass < 7");
    Cli.onPocl(folder).run(SHORT + "--sweep none --pack2", second).expect(1);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/status")).isEqualTo("gate-failed");
    assertThat(run.number("/raw/mhash_per_s")).isPositive();
  }

  @Test
  void aKernelThatIsRightOnlyAtTheGatesSizeGetsNoRateAtAnother() throws Exception {
    TestPacks.edit(pack, "hash.c", STORE, "if (dataset_words == 1048576u) " + STORE);
    assertThat(Cli.onPocl(folder).run(SHORT + "--pack2 none --sweep 2").expect(1).err())
        .contains("spot check: FAIL")
        .doesNotContainPattern("sweep 2 MiB: \\d");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/status")).isEqualTo("wrong-results");
    assertThat(run.json().at("/sweep/0").has("mhash_per_s")).isFalse();
  }

  @Test
  void aNativeCrashAtOneSizeCostsOnlyThatSize() throws Exception {
    TestPacks.edit(
        pack, "hash.c", STORE, "if (dataset_words == 524288u) out[1ul << 50] = 1;\n" + STORE);
    Cli.onPocl(folder).run(SHORT + "--pack2 none --sweep 1,2,3").expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().get(6)).matches("1:" + SavedRun.RATE + " / 2:n/a / 3:" + SavedRun.RATE);
    assertThat(run.text("/sweep/1/skipped")).contains("crashed in native code");
    assertThat(run.number("/inline/ratio")).isPositive();
    assertThat(Folders.list(folder, "*"))
        .containsExactlyInAnyOrder(pack, run.folder(), folder.resolve("results.md"));
  }

  @Test
  void aKernelThatDoesNotCompileGivesTheLogWithItsOwnFileAndLine() throws Exception {
    Files.writeString(pack.resolve("stored.h"), "\n\nnot_a_type x;\n");
    assertThat(Cli.onPocl(folder).run(SHORT).expect(2).err())
        .contains("honest kernel of pack tiny-mh does not compile", "stored.h:3", "not_a_type");
    assertThat(SavedRun.in(folder).text("/status")).isEqualTo("failed");
  }

  @Test
  void aRawSizeThatDoesNotFitIsRefusedRatherThanShrunk() throws Exception {
    assertThat(
            Cli.onPocl(folder)
                .with("POCL_MEMORY_LIMIT", "1")
                .run(SHORT + "--pack2 none --dataset-mib 2048")
                .expect(2)
                .err())
        .contains("2048 MiB dataset does not fit")
        .doesNotContain("Mhash");
  }
}
