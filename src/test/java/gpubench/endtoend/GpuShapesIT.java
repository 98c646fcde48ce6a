package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.Feature;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The OpenCL shapes for GPUs, as far as they can be checked without one. */
class GpuShapesIT {
  private static final String HASH =
      "hash --pack pack --nonce 0xffffffe0 --count 64 --header " + "c3".repeat(32) + " --on ";

  @TempDir Path folder;
  private Path pack;

  @BeforeEach
  void copyPack() throws IOException {
    pack = TestPacks.copyOfTiny(folder.resolve("pack"));
  }

  @Test
  void theLocalMemoryShapePassesOnPocl() throws Exception {
    assertRight(
        Cli.onPocl(folder),
        "local --tune lanes_per_thread=2,group_size=32 --tune-inline lanes_per_thread=4");
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 32, 64})
  void theSubGroupShapePassesAtEveryWidth(int width) throws Exception {
    editHashKernels(
        "KERNEL SUB_GROUPS_OF(32)",
        "KERNEL __attribute__((intel_reqd_sub_group_size(" + width + ")))");
    // Makes every hash wrong unless the width is as asked, and the path is the one for that width.
    editHashKernels("pass < 8", "pass < 8 * (get_max_sub_group_size() == " + width + ")");
    TestPacks.edit(
        pack,
        "exchange.h",
        width < 32 ? "return sub_group_shuffle_xor" : "return through_memory",
        width < 32 ? "return 1 + sub_group_shuffle_xor" : "return 1 + through_memory");
    assertRight(Cli.onOpenCl(folder, Needs.poclWithSubGroups()), "sub-group");
  }

  @ParameterizedTest
  @ValueSource(ints = {32, 64})
  void theAmdShapePassesWithItsInstructionsModelledOnSubGroups(int wave) throws Exception {
    TestPacks.edit(pack, "pack.json", "opencl-amd", "opencl");
    editHashKernels(
        "KERNEL SUB_GROUPS_OF(32)",
        "KERNEL __attribute__((intel_reqd_sub_group_size(" + wave + ")))");
    TestPacks.edit(
        pack,
        "platform.h",
        "#define UNROLL",
        """
        #define __builtin_amdgcn_mbcnt_lo(mask, base) (base + min(get_sub_group_local_id(), 32u))
        #define __builtin_amdgcn_mbcnt_hi(mask, base) (base + sub_sat(get_sub_group_local_id(), 32u))
        #define __builtin_amdgcn_ds_bpermute(address, value) sub_group_shuffle(value, (address) / 4)
        #define UNROLL\
        """);
    assertRight(Cli.onOpenCl(folder, Needs.poclWithSubGroups()), "amd");
  }

  @ParameterizedTest
  @ValueSource(strings = {"device", "inline"})
  void oclgrindFindsNoRaceAndNoBadAccess(String place) throws Exception {
    assertThat(underOclgrind().run(HASH + place + " --dataset-mib 1").expect(0).out())
        .isEqualTo(Cli.gpubench(folder).run(HASH + "reference --dataset-mib 1").out());
    assertThat(folder.resolve("oclgrind.log")).isEmptyFile();
  }

  @Test
  void oclgrindWouldFindAMissingBarrier() throws Exception {
    Folders.discard(pack);
    TestPacks.edit(TestPacks.closedForm(pack), "exchange.h", "sync_group();\n  return", "return");
    underOclgrind().run(HASH + "inline").expect(0);
    assertThat(folder.resolve("oclgrind.log")).content().contains("data race");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gfx906", "gfx90a", "gfx1030", "gfx1100"})
  void theAmdShapeCompilesToPermutes(String target) throws Exception {
    for (Role role : List.of(Role.HONEST, Role.INLINE)) {
      assertThat(
              assembly(
                  role, Feature.OPENCL_AMD, "-target amdgcn-amd-amdhsa -nogpulib -mcpu=" + target))
          .contains("ds_bpermute_b32")
          .doesNotContain("s_barrier");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ethash, honest inline partial,",
    "kawpow, honest inline,",
    "fishhash, honest,",
    "autolykos2, honest,",
    "argon2, honest,",
    "argon2, honest, SHUFFLES=2",
    "scrypt, honest, TEAM=4"
  })
  void theTeamKernelsCompileForBothVendors(String name, String roles, String setting)
      throws Exception {
    Variant variant = setting == null ? Variant.DEFAULT : Variant.parse(setting).orElseThrow();
    Pack pack = Packs.find(name, "test");
    for (Role role : Stream.of(roles.split(" ", -1)).map(Role::new).toList()) {
      assertThat(
              assembly(
                  pack.source(
                          role, pack.shapeFor(List.of(Feature.OPENCL_AMD), null, variant, "test"))
                      .text(),
                  "-target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx90a"))
          .contains("ds_bpermute_b32", "global_load_dwordx4");
      assertThat(
              assembly(
                  pack.source(
                          role,
                          pack.shapeFor(List.of(Feature.OPENCL_NVIDIA), null, variant, "test"))
                      .text(),
                  "-target nvptx64-nvidia-nvcl -march=sm_75"))
          .contains("shfl.sync.idx.b32", "ld.global.v4.u32");
    }
  }

  @Test
  void theProbeAndTheLoadPastTheCacheCompileForAmd() throws Exception {
    Shape amd =
        TestPacks.tiny()
            .shapeFor(List.of(Feature.OPENCL_AMD), null)
            .with("LOAD_FLAVOUR", 1, "test")
            .with("lanes_per_thread", 2, "test");
    for (String source :
        List.of(TestPacks.tiny().source(Role.HONEST, amd).text(), probe("SHAPE_AMD"))) {
      assertThat(assembly(source, "-target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx90a"))
          .containsPattern("global_load_dword .* slc");
    }
  }

  @Test
  void theNvidiaShapeAssemblesToShuffles() throws Exception {
    // Without the driver's library, ptxas would find these unresolved.
    Files.writeString(
        folder.resolve("builtins.h"),
        """
        #define get_group_id(axis) __nvvm_read_ptx_sreg_ctaid_x()
        #define get_local_id(axis) __nvvm_read_ptx_sreg_tid_x()
        #define mul_hi __nvvm_mulhi_ui
        #define rotate __builtin_rotateleft32
        """);
    String target =
        "-target nvptx64-nvidia-nvcl -march=sm_75 -Xclang -target-feature -Xclang +ptx63 -include"
            + " builtins.h";
    Shape nvidia =
        TestPacks.tiny()
            .shapeFor(List.of(Feature.OPENCL_NVIDIA), null)
            .with("LOAD_FLAVOUR", 1, "test");
    String hash = assembly(TestPacks.tiny().source(Role.HONEST, nvidia).text(), target);
    assertThat(hash).contains("shfl.sync.bfly.b32");
    for (String ptx : List.of(hash, assembly(probe("SHAPE_NVIDIA"), target))) {
      assertThat(ptx).contains("ld.global.cg");
      new Cli(folder, Needs.program("ptxas").toString())
          .run(
              "-c -arch=sm_90 -o kernel.cubin",
              Files.writeString(folder.resolve("kernel.ptx"), ptx))
          .expect(0);
    }
  }

  @Test
  void onAmdADatasetInOneBufferSkipsTheChoiceAmongParts() throws Exception {
    Pack ethash = Packs.find("ethash", "test");
    String source =
        ethash.source(Role.HONEST, ethash.shapeFor(List.of(Feature.OPENCL_AMD), null)).text();
    String target = "-target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx940";
    String inParts = source.replace("dataset->shift == SHIFT_OF_ONE_BUFFER", "0");
    assertThat(3 * stepsBetweenReads(assembly(source, target)))
        .isLessThan(2 * stepsBetweenReads(assembly(inParts, target)));
  }

  /**
   * Counts the instructions on the shortest way from one read of Ethash's four nonces to the next.
   * It takes either side of a branch that the whole wave decides, and has some lane need every
   * other block.
   */
  private static int stepsBetweenReads(String assembly) {
    List<String> code =
        assembly
            .lines()
            .map(line -> line.replaceFirst(";.*", "").strip())
            .filter(line -> !line.isEmpty())
            .toList();
    List<Integer> loads =
        IntStream.range(0, code.size())
            .filter(i -> code.get(i).startsWith("global_load_dwordx4"))
            .boxed()
            .toList();
    Set<Integer> reached = Set.of(loads.get(7) + 1);
    int steps = 0;
    for (; reached.stream().noneMatch(loads::contains); steps++) {
      Set<Integer> next = new HashSet<>();
      for (int at : reached) {
        String[] words = code.get(at).split(" ", -1);
        if (words[0].matches("s_branch|s_cbranch_(scc.|vcc.*|execnz)")) {
          next.add(code.indexOf(words[1] + ":"));
        }
        if (!words[0].matches("s_branch|s_cbranch_execnz|s_endpgm")) {
          next.add(at + 1);
        }
      }
      reached = next;
      assertThat(steps).isLessThan(code.size());
    }
    return steps;
  }

  private static String probe(String shape) {
    return Shape.prelude(
            Map.of(
                shape,
                1,
                "GROUP_SIZE",
                64,
                "STEPS",
                256,
                "CHUNK_WORDS",
                16384,
                "READ_WORDS",
                1,
                "PIECES",
                1,
                "TEAM",
                1))
        + Packs.builtInProgram("probe/chase-gpu.c");
  }

  private void editHashKernels(String from, String to) throws IOException {
    TestPacks.edit(pack, "hash.c", from, to);
    TestPacks.edit(pack, "inline.c", from, to);
  }

  private void assertRight(Cli cli, String shape) throws Exception {
    assertThat(cli.run("gate --pack pack --shape " + shape).expect(0).out())
        .contains("OVERALL: PASS");
    assertThat(cli.run(HASH + "inline --shape " + shape).expect(0).out())
        .isEqualTo(Cli.gpubench(folder).run(HASH + "reference").out());
  }

  private Cli underOclgrind() throws IOException {
    Path icd = Files.writeString(folder.resolve("oclgrind.icd"), Needs.oclgrind() + "\n");
    return Cli.onOpenCl(folder, icd)
        .with("OCLGRIND_DATA_RACES", "1")
        .with("OCLGRIND_LOG", folder.resolve("oclgrind.log").toString());
  }

  private String assembly(Role role, Feature vendor, String target) throws Exception {
    Pack tiny = TestPacks.tiny();
    return assembly(tiny.source(role, tiny.shapeFor(List.of(vendor), null)).text(), target);
  }

  private String assembly(String source, String target) throws Exception {
    return new Cli(folder, Needs.clang().toString())
        .withInput(source)
        .run("-x cl -cl-std=CL1.2 -O2 -S -o - " + target + " -")
        .expect(0)
        .out();
  }
}
