package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.Bench;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.device.BindingName;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Role;
import gpubench.testing.Cli;
import gpubench.testing.EachVariant;
import gpubench.testing.KnownHash;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** FishHash, Autolykos, Argon2 and scrypt on devices. */
class ControlHashesIT {
  private static final String SHORT =
      "run --quick --minutes 0.001 --batches 1 --pack2 none --no-compile-times --tune none ";

  @TempDir Path folder;

  @Test
  void everyKnownHashComesOutOnPocl() throws Exception {
    assertReproduced(KnownHash.ours());
  }

  @Test
  void soDoBlocksOfErgosChain() throws Exception {
    assertReproduced(KnownHash.published());
  }

  @Test
  void theCudaShapeIsRight() throws Exception {
    makeSmallPacks();
    EachVariant.assertRight(
        Cli.onCudaSim(folder),
        Lane.Name.CUDA,
        BindingName.JNI,
        "argon2 honest SHUFFLES=0",
        "argon2 honest SHUFFLES=2",
        "scrypt honest TEAM=4,KEEP_EVERY=4",
        "wide-scrypt honest TEAM=4,KEEP_EVERY=2",
        "wide-scrypt honest TEAM=1,KEEP_EVERY=32",
        "autolykos2 honest group_size=32",
        "fishhash honest group_size=32");
  }

  @Test
  void theOpenClShapesForGpusAreRight() throws Exception {
    makeSmallPacks();
    EachVariant.assertRight(
        Cli.onOpenCl(folder, Needs.poclWithSubGroups()),
        Lane.Name.OPENCL,
        BindingName.PANAMA,
        "argon2 honest shape=local",
        "scrypt honest shape=local,KEEP_EVERY=4",
        "autolykos2 honest shape=sub-group,group_size=32");
  }

  @Test
  void aCardsMemoryLimitsTheHashesInFlightAndTheRunSaysSo() throws Exception {
    TestPacks.make(folder.resolve("pack"), "argon2", "--memory-kib 1024 --passes 1 --lanes 2");
    String said =
        Cli.onCudaSim(folder, "--memory-mib", "4")
            .run(SHORT + "--pack pack --sweep 2,64 --no-ceiling --price-per-hour 2")
            .expect(0)
            .err();
    SavedRun run = SavedRun.in(folder);
    assertThat(run.number("/raw/in_flight/hashes")).isEqualTo(3);
    assertThat(run.text("/raw/in_flight/limited_by_memory")).isEqualTo("true");
    assertThat(run.number("/sweep/0/in_flight/bytes_each")).isEqualTo(2 << 20);
    assertThat(run.text("/sweep/1/skipped")).contains("one hash of 64 MiB does not fit");
    assertThat(run.text("/inline/skipped")).contains("no dataset to recompute");
    assertThat(said)
        .containsPattern("with 1 MiB a hash at [\\d.]+ k?hash/s")
        .contains("in flight", "hashes cost");
    assertThat(run.folder().resolve("row.md"))
        .content()
        .contains("pack Mhash/s at 1 MiB", "96/96 PASS");
  }

  @Test
  void scryptsCeilingIsThatOfItsBlocksAndAWrongKernelGetsNoRate() throws Exception {
    TestPacks.make(folder.resolve("pack"), "scrypt", "--n 256 --r 1");
    Cli.onPocl(folder).run(SHORT + "--pack pack --sweep 3,8").expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.number("/ceiling/read_bytes")).isEqualTo(128);
    assertThat(run.number("/pack/bytes_per_hash")).isEqualTo(128 * 256);
    assertThat(run.number("/sweep/0/dataset_mib")).as("N is a power of two").isEqualTo(2);
    assertThat(run.text("/sweep/1/skipped")).contains("no N that RFC 7914 allows");

    // The vectors are for the pack's own N, so only the reference can see this.
    TestPacks.edit(folder.resolve("pack"), "mix-cpu.c", "& (n - 1)", "& (n - 1) & 255u");
    assertThat(
            Cli.onPocl(folder)
                .run(SHORT + "--pack pack --no-ceiling --dataset-mib 1 --sweep none --out wrong")
                .expect(1)
                .out())
        .doesNotContain("PASS |");
  }

  private void makeSmallPacks() {
    TestPacks.make(folder.resolve("argon2"), "argon2", "--memory-kib 1100 --passes 2 --lanes 2");
    TestPacks.make(folder.resolve("scrypt"), "scrypt", "--n 512 --r 2 --p 2");
    TestPacks.make(folder.resolve("wide-scrypt"), "scrypt", "--n 16 --r 9");
    TestPacks.make(folder.resolve("autolykos2"), "autolykos2", "--block 700000 --dataset-mib 1");
    TestPacks.make(folder.resolve("fishhash"), "fishhash", "--dataset-mib 1");
  }

  private void assertReproduced(List<KnownHash> cases) throws Exception {
    for (int i = 0; i < cases.size(); i++) {
      // 'pack new' would also compute vectors, which this test has no use for.
      Path manifest =
          TestPacks.copy(Path.of("packs", cases.get(i).family()), folder.resolve("pack" + i))
              .resolve("pack.json");
      Files.writeString(
          manifest,
          ((ObjectNode) Json.parse(Files.readString(manifest)))
              .set("parameters", cases.get(i).parameters())
              .toString());
    }
    Files.writeString(folder.resolve("cases.json"), Json.pretty(cases));
    assertThat(Cli.onPocl(folder).running(HashTheCases.class).run("").expect(0).out().lines())
        .containsExactlyElementsOf(cases.stream().map(KnownHash::hash).toList());
  }

  /** A dataset that is slow to build is left to the inline kernel. */
  static final class HashTheCases {
    private HashTheCases() {}

    static void main() throws IOException {
      KnownHash[] cases =
          Json.value(Json.parse(Files.readString(Path.of("cases.json"))), KnownHash[].class);
      try (Bench bench = TestDevices.firstOf(Lane.Name.OPENCL, BindingName.PANAMA)) {
        for (int i = 0; i < cases.length; i++) {
          Pack pack = Packs.inFolder(Path.of("pack" + i));
          Role role = pack.usesPerHashMemory() || pack.sizeMib() <= 16 ? Role.HONEST : Role.INLINE;
          PackHandle handle = bench.load(pack);
          int warp = pack.recipe(Lane.Name.OPENCL).warp();
          long nonce = cases[i].nonceNumber();
          System.out.println(
              bench
                  .call(
                      new HashNonces(
                          handle, role, pack.sizeMib(), cases[i].header(), nonce & -warp, warp))
                  .get((int) (nonce & (warp - 1))));
          bench.call(new ReleasePack(handle));
        }
      }
    }
  }
}
