package gpubench.child.probe;

import static gpubench.testing.MachineCode.count;
import static gpubench.testing.MachineCode.loopWith;
import static gpubench.testing.MachineCode.whileTheLoadIsUnderWay;
import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.Feature;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Programs;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.system.Sha256;
import gpubench.testing.MachineCode;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What decides the CUDA kernels' speed and can be seen with no card. */
class MachineCodeIT {
  private static final String HASH = "hash_nonces";
  private static final List<Feature> CUDA = List.of(Feature.CUDA);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "genesis-mh, 32, 64",
    "hourly, 32, 64",
    "ethash, 96, 144",
    "kawpow, 64, 168",
    "fishhash, 80, 168",
    "autolykos2, 104, 128"
  })
  void theDefaultsKeepToTheirRegisters(String name, int honest, int inline) {
    Pack pack = Packs.find(name, "test");
    for (int nvrtc : List.of(12, 13)) {
      Map.of(Role.HONEST, honest, Role.INLINE, inline)
          .forEach(
              (role, most) -> {
                MachineCode code = MachineCode.of(source(pack, role), nvrtc, "sm_90");
                assertThat(code.report).doesNotContain("warning");
                assertThat(code.spilledBytes()).isZero();
                assertThat(code.registers())
                    .as("%s with NVRTC %d", role, nvrtc)
                    .isLessThanOrEqualTo(most);
              });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"genesis-mh", "ethash", "kawpow"})
  void noCandidateSpillsOrRepeatsAnother(String name) {
    Pack pack = Packs.find(name, "test");
    SoftAssertions all = new SoftAssertions();
    for (Role role : List.of(Role.HONEST, Role.INLINE)) {
      for (String target : System.getProperty("targets", "12:sm_90").split(",", -1)) {
        List<Shape> variants = everyCombination(pack.shapeFor(CUDA, null).tunedAs(role));
        List<MachineCode> codes =
            variants.parallelStream()
                .map(
                    shape ->
                        MachineCode.of(
                            pack.source(role, shape),
                            Integer.parseInt(target, 0, 2, 10),
                            target.substring(3)))
                .toList();
        all.assertThat(variants)
            .filteredOn(shape -> codes.get(variants.indexOf(shape)).spilledBytes() > 0)
            .map(Shape::variant)
            .as("%s variants that spill on %s", role, target)
            .isEmpty();
        all.assertThat(codes).map(code -> Sha256.hex(code.cubin)).doesNotHaveDuplicates();
      }
    }
    all.assertAll();
  }

  @ParameterizedTest
  @ValueSource(strings = {"fishhash", "autolykos2", "argon2", "scrypt"})
  void aKnownHashSpillsAtNoSettingAndCompilesForOldAndNewCards(String name) {
    Pack pack = Packs.find(name, "test");
    Shape start = pack.shapeFor(CUDA, null);
    assertThat(
            start.tuning().settings().entrySet().parallelStream()
                .filter(setting -> start.defines().containsKey(setting.getKey()))
                .flatMap(
                    setting ->
                        setting.getValue().stream()
                            .map(value -> start.with(setting.getKey(), value, "test")))
                .distinct()
                .filter(
                    shape ->
                        MachineCode.of(pack.source(Role.HONEST, shape), 13, "sm_90").spilledBytes()
                            > 0))
        .isEmpty();
    for (String architecture : List.of("sm_75", "sm_120")) {
      assertThat(MachineCode.of(source(pack, Role.HONEST), 12, architecture).report)
          .doesNotContain("warning");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "fishhash, shape=cuda, hash_nonces, 6, 95",
    "autolykos2, shape=cuda, hash_nonces, 16, 225",
    "argon2, shape=cuda, mix_memory, 2, 235",
    "argon2, SHUFFLES=2, mix_memory, 4, 300",
    "scrypt, 'TEAM=4,KEEP_EVERY=1', mix_memory, 16, 2300"
  })
  void aKnownHashsLoopHasOnlyWideLoadsAndNoBarrier(
      String name, String variant, String entry, int loads, int mostInstructions) throws Exception {
    List<String> loop = loopWith("LDG", honestCode(name, variant).instructions(entry, folder));
    assertThat(List.of(count("LDG", loop), count("LDG.*128", loop))).containsOnly((long) loads);
    assertThat(count("BAR\\.", loop)).isZero();
    assertThat(loop).hasSizeLessThanOrEqualTo(mostInstructions);
  }

  @Test
  void scryptsDefaultTakesNoMoreInstructionsForASalsaThanHashcats430() throws Exception {
    List<String> twoSalsas =
        loopWith("SHF.L.W", honestCode("scrypt", "shape=cuda").instructions("mix_memory", folder));
    assertThat(count("SHF.L.W", twoSalsas)).as("the rotations").isEqualTo(2 * 128);
    assertThat(count("SHFL", twoSalsas)).as("one thread does it all").isZero();
    assertThat(twoSalsas).hasSizeLessThanOrEqualTo(2 * 430);
  }

  @ParameterizedTest
  @CsvSource({"1, true", "2, false"})
  void argon2CanDoWithoutSharedMemory(int shuffles, boolean usesSharedMemory) throws Exception {
    List<String> code =
        honestCode("argon2", "SHUFFLES=" + shuffles).instructions("mix_memory", folder);
    assertThat(count("LDS|STS", code) > 0).isEqualTo(usesSharedMemory);
  }

  @Test
  void kawpowDoesAllItsOtherWorkWhileItsLoadIsUnderWay() throws Exception {
    Pack first =
        TestPacks.make(folder.resolve("pack"), "kawpow", "small", Map.of("--dataset-mib", "1"));
    Programs programs = new Programs(first);
    for (int period = 0; period < 6; period++) {
      Pack pack = period == 0 ? first : programs.after(period).pack();
      MachineCode code = MachineCode.of(source(pack, Role.HONEST), 12 + period % 2, "sm_90");
      List<String> round = loopWith("LDG.*128", code.instructions(HASH, folder));
      assertThat(code.registers()).isLessThanOrEqualTo(64);
      assertThat(code.spilledBytes()).isZero();
      assertThat(count("LDG", round)).isOne();
      assertThat(whileTheLoadIsUnderWay(round)).as("period %d", period).hasSizeGreaterThan(90);
      assertThat(count("LDS", whileTheLoadIsUnderWay(round))).isEqualTo(11);
    }
  }

  @Test
  void everyReadOfTheDatasetIsOneLoad() throws Exception {
    assertThat(count("LDG", loop("genesis-mh", Role.HONEST))).as("a pass").isEqualTo(16);
    List<String> ethash = loop("ethash", Role.HONEST);
    assertThat(count("LDG", ethash)).as("4 reads of 4 nonces").isEqualTo(16);
    assertThat(count("LDG.*128", whileTheLoadIsUnderWay(ethash)))
        .as("the other nonces'")
        .isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"ethash, 4", "kawpow, 2"})
  void anInlineKernelLoadsEachCacheRowOnceAndMeetsNoBarrier(String name, int items)
      throws Exception {
    List<String> code =
        MachineCode.of(source(Packs.find(name, "test"), Role.INLINE), 13, "sm_90")
            .instructions(HASH, folder);
    assertThat(count("LDG", loopWith("LDG.*128", code)))
        .as("4 rows of each item")
        .isEqualTo(4L * items);
    assertThat(count("BAR\\.", code)).as("only KawPow's L1 table needs one").isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 128, 256})
  void theProbeTakesOneLoadForEachReadInEveryFlavour(int readBytes) throws Exception {
    MachineCode probe = MachineCode.of(ProbeProgram.source(CUDA, 512, readBytes), 13, "sm_90");
    assertThat(probe.spilledBytes()).isZero();
    List<String> loads = List.of("LDG.E.CONSTANT ", "LDG.E.NA.CONSTANT ", "LDG.E ");
    for (int flavour = 0; flavour < loads.size(); flavour++) {
      List<String> step = loopWith("LDG", probe.instructions("chase_4_" + flavour, folder));
      assertThat(List.of(count("LDG", step), count(loads.get(flavour), step)))
          .as("%s", step)
          .containsOnly(4L);
    }
  }

  private List<String> loop(String name, Role role) throws Exception {
    return loopWith(
        "LDG",
        MachineCode.of(source(Packs.find(name, "test"), role), 13, "sm_90")
            .instructions(HASH, folder));
  }

  private static MachineCode honestCode(String name, String variant) {
    Pack pack = Packs.find(name, "test");
    Shape shape = pack.shapeFor(CUDA, null, Variant.parse(variant).orElseThrow(), "test");
    return MachineCode.of(pack.source(Role.HONEST, shape), 13, "sm_90");
  }

  private static Source source(Pack pack, Role role) {
    return pack.source(role, pack.shapeFor(CUDA, null));
  }

  /** The search keeps each setting that wins, so it can reach any of these. */
  private static List<Shape> everyCombination(Shape start) {
    List<Shape> shapes = List.of(start);
    for (Map.Entry<String, List<Integer>> setting : start.tuning().settings().entrySet()) {
      if (!setting.getKey().equals("l2_fetch_bytes")) {
        shapes =
            shapes.stream()
                .flatMap(
                    shape ->
                        setting.getValue().stream()
                            .map(value -> shape.with(setting.getKey(), value, "test")))
                .toList();
      }
    }
    return shapes;
  }
}
