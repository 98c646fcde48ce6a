package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.device.BindingName;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Role;
import gpubench.results.report.Summary;
import gpubench.results.stored.Runs;
import gpubench.testing.Cli;
import gpubench.testing.EachVariant;
import gpubench.testing.Needs;
import gpubench.testing.PublicCase;
import gpubench.testing.SavedRun;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ethash and KawPow on devices. */
class EpochPacksIT {
  private static final String SMALL = "--block 50 --dataset-mib 1";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"ethash", "kawpow"})
  void everyPublicCasePassesOnPocl(String family) throws Exception {
    Cli.Result result =
        Cli.onPocl(folder)
            .running(HashTheCases.class)
            .run(
                "",
                Path.of("").toAbsolutePath(),
                Files.writeString(
                    folder.resolve("cases.json"), Json.pretty(PublicCase.of(family))));
    assertThat(result.expect(0).out().lines())
        .containsExactlyElementsOf(
            PublicCase.of(family).stream().map(PublicCase::hashAndMix).toList());
  }

  /**
   * One process for all cases. Those whose dataset is quick to build use it, and the rest the
   * inline kernel.
   */
  static final class HashTheCases {
    private HashTheCases() {}

    static void main(String[] args) throws IOException {
      Map<Pack, PackHandle> handles = new HashMap<>();
      try (Bench bench = TestDevices.firstOf(Lane.Name.OPENCL, BindingName.PANAMA)) {
        for (PublicCase each :
            Json.value(Json.parse(Files.readString(Path.of(args[1]))), PublicCase[].class)) {
          Role role = each.mib() <= 16 ? Role.HONEST : Role.INLINE;
          Pack pack = pack(each, Path.of(args[0]));
          PackHandle handle = handles.computeIfAbsent(pack, bench::load);
          handles.values().stream()
              .filter(other -> !other.equals(handle))
              .forEach(other -> bench.call(new FreeTables(other)));
          System.out.println(
              bench
                  .call(
                      new HashNonces(
                          handle, role, each.mib(), each.header(), each.nonce() & -32, 32))
                  .get((int) (each.nonce() & 31)));
        }
      }
    }

    // 'pack new' would also compute vectors, which this test has no use for.
    private static Pack pack(PublicCase each, Path project) throws IOException {
      Path pack = Path.of("block " + each.block());
      if (!Files.exists(pack)) {
        TestPacks.edit(
            TestPacks.copy(project.resolve("packs").resolve(each.family()), pack),
            "pack.json",
            "\"block\": 0",
            "\"block\": " + each.block());
      }
      return Packs.inFolder(pack);
    }
  }

  @Test
  void aWholeRunOfKawpowIsCheckedAndLabelledAsResized() throws Exception {
    TestPacks.make(folder.resolve("small"), "kawpow", SMALL);
    assertThat(
            Cli.gpubench(folder)
                .withSlowReference()
                .run("hash --pack small --on reference --nonce 1 --header " + "c3".repeat(32))
                .expect(0)
                .out())
        .as("the nonce, the hash and the mix digest")
        .matches("0{15}1( \\p{XDigit}{64}){2}\n");
    Cli.onPocl(folder)
        .withSlowReference()
        .run(
            "run --quick --pack small --minutes 0.001 --batches 1 --no-compile-times --tune none"
                + " --sweep 2,131072 --pack2 none")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(Summary.lines(Runs.loadOne(run.folder()).result()))
        .anyMatch(line -> line.matches("  The pack: .*, block \\d+, epoch \\d+, .*"));
    assertThat(run.text("/raw/caveat"))
        .isEqualTo("not KawPow proper, whose dataset has 1024 MiB at this block");
    assertThat(run.number("/raw/checked_hashes")).isEqualTo(512);
    assertThat(run.number("/sweep/0/checked_words")).isEqualTo(262139 * 16 + 16381 * 32);
    assertThat(run.text("/sweep/1/skipped")).contains("at most 131071 MiB");
    assertThat(run.number("/inline/ratio")).isPositive();
    assertThat(run.number("/ceiling/read_bytes")).isEqualTo(256);
    assertThat(run.number("/ceiling/streaming_fraction"))
        .isCloseTo(
            run.number("/raw/mhash_per_s") * 16.384 / run.number("/ceiling/streaming_gb_per_s"),
            within(1e-9));
    assertThat(run.folder().resolve("row.md"))
        .content()
        .contains("small (resized) Mhash/s at 1 MiB", "96/96 PASS");
  }

  @Test
  void theCudaShapeIsRight() throws Exception {
    makeBoth();
    EachVariant.assertRight(
        Cli.onCudaSim(folder),
        Lane.Name.CUDA,
        BindingName.PANAMA,
        "ethash honest LOAD_FLAVOUR=1,group_size=64",
        "ethash inline group_size=32",
        "ethash inline group_size=32,THREADS_PER_ROW=1",
        "kawpow honest LOAD_FLAVOUR=1,group_size=64",
        "kawpow inline group_size=32",
        "kawpow inline group_size=32,THREADS_PER_ROW=1");
  }

  @Test
  void theOpenClShapesForGpusAreRight() throws Exception {
    makeBoth();
    EachVariant.assertRight(
        Cli.onOpenCl(folder, Needs.poclWithSubGroups()),
        Lane.Name.OPENCL,
        BindingName.PANAMA,
        "ethash honest shape=local,group_size=32",
        "ethash inline shape=sub-group,group_size=32",
        "kawpow honest shape=sub-group,group_size=32");
  }

  private void makeBoth() {
    for (String family : List.of("ethash", "kawpow")) {
      TestPacks.make(folder.resolve(family), family, SMALL);
    }
  }
}
