package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.device.BindingName;
import gpubench.device.Lane;
import gpubench.pack.Packs;
import gpubench.testing.Cli;
import gpubench.testing.EachVariant;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kernels that store only part of the dataset, and {@code run --stored}. */
class StoredPartIT {
  private static final String SHORT =
      "--quick --minutes 0.001 --batches 2 --tune none --no-ceiling --no-compile-times --pack2 none"
          + " --sweep none ";

  // It is wrong where nothing is stored.
  private static final String PARTIAL_KERNEL =
      """
      KERNEL void gather_partly(GLOBAL u32 *scratch, GLOBAL const u32 *stored, u32 stored_words, u32 words, Header header, u64 nonce) {
        const u32 place = place_of(header, nonce + THREAD / WORDS, THREAD % WORDS, words);
        scratch[THREAD] = place < stored_words ? stored[place] : scramble(place + (stored_words > 0));
      }
      """;
  private static final String PARTIAL_FIELD =
      """
      "partial": [
        {"entry": "gather_partly", "threads_per_nonce": "words", "arguments": [{"buffer": "scratch"}, {"buffer": "stored"},
          {"u32": "stored.bytes / 4"}, {"u32": "table.bytes / 4"}, {"bytes": "header"}, {"u64": "nonce"}]},
        {"entry": "walk", "arguments": [{"buffer": "result"}, {"buffer": "scratch"}, {"u64": "nonce"}]}],
      """;

  @TempDir Path folder;

  @Test
  void eachShareIsGatedTimedAndHeldToTheModel() throws Exception {
    Cli.Result result =
        Cli.onPocl(folder)
            .withLongLaunches()
            .run(SHORT + "--pack tiny-mh --stored 99.5,0,50%,100")
            .expect(0);

    SavedRun run = SavedRun.in(folder);
    List<JsonNode> points = run.json().get("tradeoff").valueStream().toList();
    assertThat(points)
        .map(point -> point.get("stored_percent").asDouble())
        .containsExactly(0.0, 50.0, 99.5, 100.0);
    assertThat(points)
        .map(point -> Math.round(100 * point.get("held_mib").asDouble()))
        .containsExactly(100L, 300L, 498L, 500L);
    assertThat(points)
        .allMatch(
            point ->
                point.at("/gate/passed").asInt() == 96
                    && point.get("checked_hashes").asInt() >= 512);
    double inline =
        run.number("/tradeoff/1/inline_batches/mhash_per_s")
            / run.number("/tradeoff/1/honest_batches/mhash_per_s");
    assertThat(run.number("/tradeoff/1/model_ratio"))
        .isCloseTo(2 * inline / (1 + inline), within(1e-9));
    assertThat(result.err()).contains("With half the memory (2 MiB in all) a hash takes");
  }

  @Test
  void aCustomPackBringsItsOwnKernelAndAWrongOneHasNoRate() throws Exception {
    Path pack = TestPacks.example("two-stage", folder.resolve("pack"));
    TestPacks.edit(pack, "kernels.c", "// One thread walks", PARTIAL_KERNEL + "//");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"scratch\": {",
        "\"stored\": {\"part_of\": \"table\"}, \"scratch\": {");
    TestPacks.edit(pack, "pack.json", "\"digest\":", PARTIAL_FIELD + "\"digest\":");

    Cli.onPocl(folder).run(SHORT + "--pack pack --set words=4 --stored 0,25").expect(0);

    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/tradeoff/0/skipped")).contains("fails the gate");
    assertThat(run.json().at("/tradeoff/0").has("mhash_per_s")).isFalse();
    assertThat(run.number("/tradeoff/1/held_mib")).isEqualTo(4);
    assertThat(run.json().at("/tradeoff/1").has("model_ratio")).isFalse();

    TestPacks.edit(pack, "pack.json", "{\"buffer\": \"stored\"}", "{\"buffer\": \"table\"}");
    assertThatThrownBy(() -> Packs.inFolder(pack))
        .hasMessageContaining("usable there: result, stored, scratch");
  }

  @Test
  void hashPrintsWhatThePartialKernelComputes() throws Exception {
    TestPacks.closedForm(folder.resolve("pack"));
    String hash = "hash --pack pack --nonce 77 --count 1100 --header " + "5a".repeat(32) + " --on ";
    Cli cli = Cli.onPocl(folder);

    assertThat(cli.run(hash + "partial --stored 97").expect(0).out())
        .isEqualTo(cli.run(hash + "reference").expect(0).out());
    assertThat(cli.run(hash + "partial").refusal()).contains("such as --stored 50");
  }

  /** SplitDatasetIT has the other families' CPU shapes. */
  @Test
  void theOtherShapesAreRight() throws Exception {
    TestPacks.copyOfTiny(folder.resolve("warpmix"));
    for (String family : List.of("ethash", "kawpow", "fishhash", "autolykos2")) {
      TestPacks.make(folder.resolve(family), family, "--dataset-mib 1");
    }
    EachVariant.assertRight(
        Cli.onPocl(folder),
        Lane.Name.OPENCL,
        BindingName.PANAMA,
        "warpmix partial VECTOR_LANES=16",
        "kawpow partial GATHER=0",
        "autolykos2 partial shape=local,group_size=32");
    EachVariant.assertRight(
        Cli.onCudaSim(folder),
        Lane.Name.CUDA,
        BindingName.PANAMA,
        "warpmix partial group_size=32",
        "ethash partial group_size=32",
        "kawpow partial group_size=32,THREADS_PER_ROW=1",
        "fishhash partial group_size=32",
        "autolykos2 partial group_size=64");
  }
}
