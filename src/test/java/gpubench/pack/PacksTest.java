package gpubench.pack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.device.Feature;
import gpubench.pack.recipe.Role;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacksTest {
  @Test
  void packsShareADatasetOnlyWithTheSameParametersAndFillKernels(@TempDir Path packs)
      throws IOException {
    assertThat(TestPacks.besideTiny(packs.resolve("next")).sharesDatasetWith(TestPacks.tiny()))
        .isTrue();
    assertThat(
            Packs.inFolder(TestPacks.edit(packs.resolve("next"), "fill.c", "line, 6", "line, 5"))
                .sharesDatasetWith(TestPacks.tiny()))
        .isFalse();
    Pack kawpow = Packs.find("kawpow", "test");
    assertThat(new Programs(kawpow).after(1).pack().sharesDatasetWith(kawpow)).isTrue();
  }

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"tiny-mh", "hourly", "genesis-mh"})
  void shippedPacksAreAsNewOnesAndHoldThePublishedVectors(String name) throws IOException {
    JsonNode published = TestPacks.published(name);
    Map<String, String> options = new HashMap<>();
    Stream.of("dataset_kind", "dataset_seed", "program_seed", "cache_mib", "dataset_mib")
        .filter(published::hasNonNull)
        .forEach(
            field -> options.put("--" + field.replace('_', '-'), published.get(field).asText()));
    Pack fresh = TestPacks.make(folder, "warpmix", name, options);

    assertSameKernelsAndVectors(Packs.find(name, "test"), fresh);
    JsonNode vectors = Json.parse(Files.readString(folder.resolve("vectors.json")));
    assertThat(vectors.get("header")).isEqualTo(published.get("header"));
    assertThat(vectors.get("warps")).isEqualTo(published.get("warps"));
  }

  @Test
  void aMissingIgneumPackExplainsThatTheRatesAreNotComparable() {
    assertThatThrownBy(() -> Packs.find("igneum-genesis-mh", "--pack"))
        .hasMessageContainingAll(
            "Igneum project's packs", "not comparable", "genesis-mh, hourly, tiny-mh");
    assertThatThrownBy(() -> Packs.find("other", "--pack"))
        .hasMessageContaining("no pack 'other'")
        .hasMessageNotContaining("Igneum");
  }

  @Test
  void aFolderWithoutAManifestIsNamed() {
    assertThatThrownBy(() -> Packs.find(folder.toString(), "--pack"))
        .hasMessageContaining(folder + " has no pack.json");
  }

  @Test
  void makingAPackNeverOverwritesFiles() throws IOException {
    Path mine = Files.writeString(folder.resolve("hash.c"), "my work");
    assertThatThrownBy(() -> TestPacks.closedForm(folder)).hasMessageContaining("is not empty");
    assertThat(mine).hasContent("my work");
  }

  @Test
  void seedsAreKeptAsTheyAreAndStayOutOfTheSource() {
    String seed = " zażółć\r\n#error */ \"";
    Pack pack =
        TestPacks.make(
            folder,
            "warpmix",
            "odd",
            Map.of(
                "--dataset-kind",
                "closed-form",
                "--dataset-seed",
                seed,
                "--program-seed",
                "",
                "--dataset-mib",
                "1"));
    assertThat(pack.algorithm().orElseThrow())
        .extracting("datasetSeed", "programSeed")
        .containsExactly(seed, "");
    assertThat(List.of(Role.FILL, Role.HONEST, Role.INLINE))
        .noneMatch(role -> pack.source(role, pack.shapes().getFirst()).text().contains("zażółć"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ethash", "kawpow", "fishhash", "autolykos2", "argon2", "scrypt"})
  void theShippedPacksOfKnownHashesAreAsNewOnes(String family) {
    Pack fresh = TestPacks.make(folder, family, family, Map.of());
    assertSameKernelsAndVectors(Packs.find(family, "test"), fresh);
  }

  @Test
  void anOptionOfAnotherFamilyIsRefusedBeforeAnythingIsWritten() {
    assertThatThrownBy(
            () -> TestPacks.make(folder.resolve("new"), "warpmix", "p", Map.of("--block", "7")))
        .hasMessageContaining("--block has no meaning for --family warpmix");
    assertThatThrownBy(
            () ->
                TestPacks.make(
                    folder.resolve("new"), "kawpow", "p", Map.of("--block", "121920000")))
        .hasMessageContaining(
            "--block is '121920000', but must be a whole number from 0 to 121919999");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theFirstShapeThatSuitsTheDeviceIsChosenUnlessOneIsNamed() {
    Pack pack = TestPacks.tiny();
    List<Feature> amd =
        List.of(Feature.OPENCL, Feature.OPENCL_AMD, Feature.OPENCL_SUB_GROUP_SHUFFLE);
    assertThat(pack.shapeFor(amd, null).name()).isEqualTo("amd");
    assertThat(pack.shapeFor(amd, "local").name()).isEqualTo("local");
    assertThat(pack.shapeFor(List.of(Feature.OPENCL), null).name()).isEqualTo("local");
    assertThatThrownBy(() -> pack.shapeFor(amd, "cuda"))
        .hasMessageContaining("amd, sub-group, local");
  }

  @Test
  void anyVariantIsReadAsItIsPrintedAndOneThatThePackLacksIsNamed() {
    Pack pack = TestPacks.tiny();
    List<Feature> cuda = List.of(Feature.CUDA);
    Random random = new Random(20);
    for (int i = 0; i < 200; i++) {
      Shape shape =
          pack.shapeFor(cuda, null)
              .with("group_size", 1 + random.nextInt(1024), "test")
              .with("LOAD_FLAVOUR", random.nextInt(-99, 99), "test")
              .with("l2_fetch_bytes", 32 << random.nextInt(3), "test");
      assertThat(
              pack.shapeFor(
                  cuda, null, Variant.parse(shape.variant().toString()).orElseThrow(), "--tune"))
          .isEqualTo(shape);
    }
    for (String bad : List.of("shape=amd", "group_size=0", "l2_fetch_bytes=48", "unroll=2")) {
      assertThatThrownBy(
              () -> pack.shapeFor(cuda, null, Variant.parse(bad).orElseThrow(), "--tune"))
          .hasMessageContainingAll("--tune is '", "but must be");
    }
  }

  @Test
  void aManifestThatListsNoSourcesGetsItsFamilysUnlessItsFolderHasThem() throws IOException {
    TestPacks.copy(Path.of("packs/tiny-mh"), folder);
    assertThat(Packs.builtIn())
        .contains(Packs.inFolder(folder))
        .allSatisfy(pack -> assertThat(Pack.from(pack.snapshot())).isEqualTo(pack));
    Files.writeString(folder.resolve("hash.c"), "my work");
    Pack edited = Packs.inFolder(folder);
    assertThat(edited).isNotEqualTo(TestPacks.tiny());
    assertThat(edited.source(Role.HONEST, edited.shapes().getFirst()).text()).endsWith("my work\n");
  }

  private static void assertSameKernelsAndVectors(Pack shipped, Pack fresh) {
    Map<String, String> files = new TreeMap<>(fresh.fileSha256());
    files.remove("pack.json");
    assertThat(shipped.fileSha256()).containsAllEntriesOf(files).containsKey("vectors.json");
    assertThat(shipped.shapes()).isEqualTo(fresh.shapes());
    assertThat(shipped.algorithm()).isEqualTo(fresh.algorithm());
  }

  @Test
  void aSeedInAnOlderEncodingIsNotTakenForAnotherSeed(@TempDir Path copy) throws IOException {
    Path manifest = TestPacks.copyOfTiny(copy).resolve("pack.json");
    Files.writeString(
        manifest, Files.readString(manifest).replace("\"tiny\"", "\"caf\u00e9\""), ISO_8859_1);
    assertThatThrownBy(() -> Packs.inFolder(copy))
        .hasMessageContainingAll("dataset_seed", "Save the file as UTF-8");
  }
}
