package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.device.BindingName;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.EachVariant;
import gpubench.testing.EveryKernel;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kernel gives the reference's hashes on Intel's runtime, which builds as OpenCL C 3.0. */
class IntelRuntimeIT {
  private static final String HEADER = "c3".repeat(32);

  @TempDir static Path builtIn;
  @TempDir Path folder;

  @BeforeAll
  static void writePacks() {
    EveryKernel.writeBuiltIn(builtIn);
  }

  @Test
  void everyVariantOfTheCpuShapeIsRight() throws Exception {
    assertEveryProgramIsRight(onIntel(builtIn), "cpu", "every-variant");
  }

  /**
   * On a CPU the runtime emulates each barrier and shuffle, and takes minutes to compile loops that
   * unroll into hundreds of them. So the GPU shapes run with loop unrolling off, and only in their
   * default variants.
   */
  @ParameterizedTest
  @ValueSource(strings = {"local", "sub-group"})
  void everyProgramOfAGpuShapeIsRight(String shape) throws Exception {
    Cli intel =
        onIntel(builtIn)
            .with("CL_CONFIG_LLVM_OPTIONS", "-pragma-unroll-threshold=1 -unroll-threshold=1");
    assertEveryProgramIsRight(intel, shape, "defaults");
  }

  private static void assertEveryProgramIsRight(Cli intel, String shape, String variants)
      throws Exception {
    assertThat(intel.running(CheckEveryPack.class).run(shape, variants).expect(0).out().lines())
        .anyMatch(line -> line.contains(" partial shape=" + shape))
        .allSatisfy(line -> assertThat(line).endsWith(": right"));
  }

  @Test
  void theStarterAndTheExamplesAreRight() throws Exception {
    EveryKernel.writeCustom(folder);
    assertThat(
            onIntel(folder)
                .running(CheckEveryPack.class)
                .run("opencl defaults")
                .expect(0)
                .out()
                .lines())
        .anyMatch(line -> line.startsWith("starter inline"))
        .allSatisfy(line -> assertThat(line).endsWith(": right"));
  }

  @Test
  void aRunHasItsCeilingAndBothShortcuts() throws Exception {
    onIntel(folder)
        .run(
            "--quick --minutes 0.001 --batches 2 --tune none --no-compile-times --pack2 none"
                + " --sweep none --pack tiny-mh --stored 50")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.number("/ceiling/fraction")).isPositive();
    assertThat(run.number("/inline/ratio")).isPositive();
    assertThat(run.number("/tradeoff/0/gate/passed")).isEqualTo(96);
    assertThat(run.folder().resolve("result.json"))
        .content()
        .contains("-cl-std=CL3.0")
        .doesNotContain("-cl-std=CL1.2");
  }

  @Test
  void theWorkerFindsTheReferencesHits() throws Exception {
    List<String> hashes;
    try (var reference = TestPacks.tiny().algorithm().orElseThrow().newReference()) {
      hashes = reference.hashes(HEADER, 0, 32, TestPacks.tiny().sizeMib());
    }
    String lowest = hashes.stream().sorted().findFirst().orElseThrow();
    Cli.Running worker = onIntel(folder).listening().start("serve --tune none --pack tiny-mh");
    worker.say("job one " + HEADER + " " + lowest + " 0 32");
    worker.awaitLine("done one ");
    worker.say("quit");
    assertThat(worker.await().expect(0).out().lines().filter(line -> line.startsWith("found ")))
        .singleElement()
        .asString()
        .contains(lowest);
  }

  @Test
  void aKernelThatOnlyOpenCl12AcceptsIsBuiltAsThat() throws Exception {
    Path pack = TestPacks.copyOfTiny(folder.resolve("pack"));
    TestPacks.edit(pack, "partial-cpu.c", "PRIVATE ", "");
    String hash = "hash --pack pack --nonce 0 --count 32 --header " + HEADER + " --on ";
    assertThat(onIntel(folder).run(hash + "partial --stored 50").expect(0).out())
        .isEqualTo(Cli.gpubench(folder).run(hash + "reference").expect(0).out());
  }

  @Test
  void theRuntimesOwnLibstdcxxLoadsUnderTheJniBindingToo() throws Exception {
    assertThat(onIntel(folder).run("devices --binding jni").expect(0).out()).contains("opencl 0: ");
  }

  private static Cli onIntel(Path folder) {
    return Cli.onOpenCl(folder, Needs.intelOpenCl());
  }

  /**
   * Checks every pack in the working folder, and prints a line for each variant. Its arguments are
   * a shape, and "every-variant" or "defaults".
   */
  static final class CheckEveryPack {
    private CheckEveryPack() {}

    static void main(String[] args) {
      Target target = new Target(BindingName.PANAMA, null, args[0], null);
      try (Bench bench = TestDevices.firstOf(Lane.Name.OPENCL, target, TestDevices.silent())) {
        for (Path folder : Folders.list(Path.of("."), "*")) {
          Pack pack = Packs.inFolder(folder);
          PackHandle handle = bench.load(pack);
          check(bench, pack, handle, args[0], args[1].equals("every-variant"));
          bench.call(new ReleasePack(handle));
        }
      }
    }

    private static void check(
        Bench bench, Pack pack, PackHandle handle, String shapeName, boolean everyVariant) {
      // The gate covers the fill program and the honest kernel's default variant.
      System.out.printf(
          "%s gate: %s%n",
          pack.name(),
          bench.call(new BuildAndGate(handle, Variant.DEFAULT)).firstFailure().orElse("right"));
      Shape shape =
          pack.shapes().stream()
              .filter(each -> each.name().equals(shapeName))
              .findFirst()
              .orElseThrow();
      for (Role role : pack.recipe(Lane.Name.OPENCL).hashes().keySet()) {
        Set<Shape> variants =
            everyVariant ? EveryKernel.variants(shape, role) : Set.of(shape.tunedAs(role));
        for (Shape variant : variants) {
          if (!role.equals(Role.HONEST) || !variant.equals(shape)) {
            System.out.printf(
                "%s %s %s: %s%n",
                pack.name(),
                role,
                variant.variant(),
                EachVariant.verdict(bench, pack, handle, role, variant.variant()));
          }
        }
      }
    }
  }
}
