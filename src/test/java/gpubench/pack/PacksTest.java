package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.Folders;
import gpubench.Json;
import gpubench.Text;
import gpubench.device.Feature;
import gpubench.testing.TestPacks;
import gpubench.warpmix.Parameters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacksTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"tiny-mh", "hourly", "genesis-mh"})
  void shippedPacksAreFreshAndHoldThePublishedVectors(String name) throws IOException {
    JsonNode published = TestPacks.published(name);
    Parameters parameters =
        new Parameters(
            Text.constant(
                Parameters.DatasetKind.class, published.get("dataset_kind").asText(), "test"),
            published.get("dataset_seed").asText(),
            published.get("program_seed").asText(),
            published.path("cache_mib").asInt(),
            published.get("dataset_mib").asInt());
    Pack fresh = PackWriter.write(folder, name, parameters, null);

    assertThat(contents(Path.of("packs", name)))
        .as("packs/ is stale: run scripts/make-packs.sh")
        .isEqualTo(contents(folder));
    assertThat(Packs.builtIn()).contains(fresh);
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
    Parameters parameters =
        new Parameters(Parameters.DatasetKind.CLOSED_FORM, " zażółć\r\n#error */ \"", "", 0, 1);
    Pack pack = PackWriter.write(folder, "odd", parameters, null);
    assertThat(pack.parameters()).isEqualTo(parameters);
    assertThat(pack.sources().values()).noneMatch(source -> source.contains("zażółć"));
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

  private static Map<String, String> contents(Path pack) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (Path file : Folders.list(pack, "*")) {
      contents.put(file.getFileName().toString(), Files.readString(file));
    }
    return contents;
  }
}
