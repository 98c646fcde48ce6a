package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.device.BindingName;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.system.Progress;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The traffic that gpubench states for a hash is what its kernel moves. Oclgrind runs the real
 * kernel and counts each load and store of global memory. Each test lists the few other bytes that
 * a kernel moves, such as its results, so the comparisons are exact.
 */
class TrafficIT {
  private static final Pattern ACCESS = Pattern.compile("(?:load|store) global \\((\\d+) bytes");
  // A kernel is launched once while it is built. The count starts after this line.
  private static final String BUILT = "the kernel is built";
  private static final int WARP = 32;

  @TempDir Path folder;
  private String buildOptions = "";

  /** KawPow's other bytes include a 32nd of the 16 KiB that a group copies to local memory. */
  @ParameterizedTest
  @CsvSource({
    "warpmix, --cache-mib 1 --dataset-mib 1 --dataset-seed a --program-seed b, 8",
    "ethash, --dataset-mib 1, 64",
    "kawpow, --dataset-mib 1, 576",
    "fishhash, --dataset-mib 1, 32",
    "autolykos2, --dataset-mib 1, 32"
  })
  void aHashReadsTheStatedBytesOfItsDataset(String family, String options, int otherBytes)
      throws Exception {
    TestPacks.make(folder.resolve("pack"), family, options);
    // Oclgrind would take minutes to fill a dataset, whose content does not change the count.
    String fill = Files.exists(folder.resolve("pack/fill.c")) ? "fill.c" : "fill-gpu.c";
    TestPacks.edit(folder.resolve("pack"), fill, "u32 count) {", "u32 count) { return;");
    if (family.equals("autolykos2")) {
      // The optimizer would give this kernel an instruction that Oclgrind lacks.
      buildOptions = "-cl-opt-disable";
    }
    assertCounted("shape=local,group_size=32", WARP, _ -> otherBytes);
  }

  @Test
  void soDoesTheStarterPack() throws Exception {
    TestPacks.make(folder.resolve("pack"), "custom", "--dataset-mib 1");
    assertCounted("group_size=32", WARP, _ -> 8);
  }

  @ParameterizedTest
  @CsvSource({"id, 32, 3, 1", "d, 32, 1, 2", "i, 47, 2, 3"})
  void argon2MovesTheStatedBytes(String variant, int kib, int passes, int lanes) throws Exception {
    TestPacks.make(
        folder.resolve("pack"),
        "argon2",
        String.format(
            "--variant %s --memory-kib %s --passes %s --lanes %s", variant, kib, passes, lanes));
    // Each launch reloads each lane's previous block. Another kernel makes a lane's first two
    // blocks, which saves this one two reads and two writes.
    assertCounted("shape=local", 1, launches -> 1024L * lanes * (launches - 4));
  }

  @ParameterizedTest
  @CsvSource({"32, 2, 1, 1", "32, 1, 3, 4", "16, 2, 2, 3", "4, 1, 1, 8"})
  void scryptMovesTheStatedBytes(int n, int r, int p, int keepEvery) throws Exception {
    TestPacks.make(
        folder.resolve("pack"), "scrypt", String.format("--n %s --r %s --p %s", n, r, p));
    // Each launch loads the working block when it starts, and stores it when it ends.
    assertCounted(
        "shape=local,group_size=32,KEEP_EVERY=" + keepEvery,
        1,
        launches -> launches * 2L * 128 * r);
  }

  @Test
  void everyFigureOfARunUsesTheTrafficOfItsVariant() throws Exception {
    TestPacks.make(folder.resolve("pack"), "scrypt", "--n 8 --r 33");
    Cli.onPocl(folder)
        .run(
            "--quick --minutes 0.001 --pack pack --pack2 none --sweep none --no-compile-times"
                + " --costs --tune shape=local,KEEP_EVERY=4")
        .expect(0);

    SavedRun run = SavedRun.in(folder);
    int bytes = (8 + 2) * 128 * 33;
    double bytesPerSecond = run.number("/raw/mhash_per_s") * 1e6 * bytes;
    double ceiling = run.number("/ceiling/reads_per_s") * run.number("/ceiling/read_bytes");
    assertThat(run.number("/costs/bytes_per_hash")).isEqualTo(bytes);
    assertThat(run.number("/ceiling/fraction") * ceiling / bytesPerSecond).isBetween(0.999, 1.001);
    assertThat(
            run.number("/ceiling/streaming_fraction")
                * run.number("/ceiling/streaming_gb_per_s")
                * 1e9
                / bytesPerSecond)
        .isBetween(0.999, 1.001);
    Cli.gpubench(folder).run("verify", run.folder()).expect(0);
  }

  /** {@code otherBytes} gives the other bytes of one hash from the number of launches. */
  private void assertCounted(String variant, int hashes, IntToLongFunction otherBytes)
      throws Exception {
    Pack pack = Packs.inFolder(folder.resolve("pack"));
    Shape shape =
        pack.shapeFor(List.of(Feature.OPENCL), null, Variant.parse(variant).orElseThrow(), "test");
    long stated = pack.reads(pack.sizeMib(), shape).orElseThrow().bytesPerHash();
    List<Long> launches = bytesOfEachLaunch(pack, variant, hashes);
    assertThat(launches.stream().mapToLong(Long::longValue).sum())
        .isEqualTo(hashes * (stated + otherBytes.applyAsLong(launches.size())));
  }

  /** Counts the launches of the pack's main kernel, except those that have nothing to do. */
  private List<Long> bytesOfEachLaunch(Pack pack, String variant, int hashes) throws Exception {
    if (Files.exists(folder.resolve("pack/words.h"))) {
      // Oclgrind would store a vector literal twice: once whole, and once word by word.
      TestPacks.edit(
          folder.resolve("pack"),
          "words.h",
          "#define QUAD (uint4)",
          "NOINLINE uint4 QUAD(u32 x, u32 y, u32 z, u32 w) { return (uint4)(x, y, z, w); }");
    }
    Path icd = Files.writeString(folder.resolve("oclgrind.icd"), Needs.oclgrind() + "\n");
    String report =
        Cli.onOpenCl(folder, icd)
            .with("OCLGRIND_INST_COUNTS", "1")
            .with("OCLGRIND_BUILD_OPTIONS", buildOptions)
            .running(HashOnce.class)
            .run(variant, hashes)
            .expect(0)
            .out();
    String kernel = "'" + pack.mainKernel(Role.HONEST, Lane.Name.OPENCL).entry() + "'";
    List<Long> launches = new ArrayList<>();
    for (String launch :
        report.substring(report.indexOf(BUILT)).split("Instructions executed for kernel ", -1)) {
      long bytes =
          ACCESS.matcher(launch).results().mapToLong(line -> Long.parseLong(line.group(1))).sum();
      if (launch.startsWith(kernel) && bytes > 0) {
        launches.add(bytes);
      }
    }
    return launches;
  }

  /** Computes that many hashes in that variant, and prints what the driver prints. */
  static final class HashOnce {
    private HashOnce() {}

    static void main(String[] args) {
      Pack pack = Packs.inFolder(Path.of("pack"));
      Target target = new Target(BindingName.PANAMA);
      Progress printing = TestDevices.noting(_ -> {}, System.out::println);
      try (Bench bench = TestDevices.firstOf(Lane.Name.OPENCL, target, printing)) {
        PackHandle handle = bench.load(pack);
        bench.call(new Build(handle, Role.HONEST, Variant.parse(args[0]).orElseThrow()));
        System.out.println(BUILT);
        int count = Integer.parseInt(args[1]);
        bench.call(
            new HashNonces(handle, Role.HONEST, pack.sizeMib(), pack.vectors().header(), 0, count));
      }
    }
  }
}
