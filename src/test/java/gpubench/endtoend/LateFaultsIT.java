package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.testing.Cli;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels that crash the child process after the default kernel has passed the gate. */
class LateFaultsIT {
  private static final String SHORT =
      "run --quick --minutes 0.001 --batches 1 --no-compile-times --no-ceiling --sweep none --pack"
          + " pack ";

  @TempDir Path folder;

  /** The candidates STEP=2 and STEP=3 write far outside their buffer, and STEP=4 is sound. */
  private void makeAPackWithBadCandidates() throws IOException {
    Path pack = TestPacks.example("two-stage", folder.resolve("pack"));
    TestPacks.edit(pack, "pack.json", "\"defines\": {", "\"defines\": {\"STEP\": 1, ");
    TestPacks.edit(pack, "pack.json", "\"group_size\": [64, 128, 256]", "\"STEP\": [1, 2, 3, 4]");
    TestPacks.edit(
        pack, "kernels.c", "digests[THREAD] =", "digests[THREAD + ((u64)(STEP / 2 == 1) << 50)] =");
  }

  @Test
  void candidatesThatCrashAreDroppedAndTheLaterOnesAreStillTried() throws Exception {
    makeAPackWithBadCandidates();

    Cli.Result result = Cli.onPocl(folder).run(SHORT + "--pack2 none --tune-seconds 300").expect(0);

    JsonNode candidates = SavedRun.in(folder).json().at("/tuning/honest/candidates");
    assertThat(candidates)
        .map(candidate -> candidate.path("dropped").asText().contains("crashed"))
        .containsExactly(false, true, true, false);
    assertThat(candidates.get(3).has("over_best")).isTrue();
    assertThat(result.err()).contains("STEP=2 was dropped", "STEP=3 was dropped");
  }

  @Test
  void aCandidateThatOverwritesTheDatasetCostsNeitherTheOthersNorTheRun() throws Exception {
    Cli.gpubench(folder).run("pack new pack --family custom --dataset-mib 1").expect(0);
    Path pack = folder.resolve("pack");
    TestPacks.edit(
        pack,
        "kernel.c",
        "#define READ(index) table[index]",
        "#define READ(index) (STEP == 2 ? ++((GLOBAL u32 *)table)[index] : table[index])");
    ObjectNode manifest =
        (ObjectNode) Json.parseEdited(Files.readString(pack.resolve("pack.json")));
    manifest.remove("inline");
    manifest.putObject("defines").put("STEP", 1);
    manifest.putObject("tuning").putArray("STEP").add(1).add(2).add(3);
    Files.writeString(pack.resolve("pack.json"), manifest.toString());

    Cli.onPocl(folder).run(SHORT + "--pack2 none --tune-seconds 300").expect(0);

    assertThat(SavedRun.in(folder).json().at("/tuning/honest/candidates"))
        .map(candidate -> candidate.path("dropped").asText().contains("overwritten the dataset"))
        .containsExactly(false, true, false);
  }

  @Test
  void theWorkerDropsThemTooAfterTheyHaveRuinedItsCudaContext() throws Exception {
    makeAPackWithBadCandidates();

    Cli.Result result =
        Cli.onCudaSim(folder)
            .withInput("quit\n")
            .run("serve --pack pack --set dataset_mib=1 --set words=4 --tune-seconds 300")
            .expect(0);

    assertThat(result.err()).contains("STEP=2: the device failed", "STEP=3: the device failed");
    assertThat(result.out()).startsWith("ready");
  }

  @Test
  void eachStepThatFailsCostsOnlyItsOwnFigure() throws Exception {
    TestPacks.edit(
        TestPacks.copyOfTiny(folder.resolve("pack")),
        "inline.c",
        "  Words index;",
        "  ((GLOBAL u32 *)cache)[1ul << 50] = 1;\n  Words index;");
    Path second = TestPacks.example("two-stage", folder.resolve("second"));
    TestPacks.edit(second, "reference.py", "MASK = 0x", "raise MemoryError\nMASK = 0x");

    Cli.onPocl(folder).run(SHORT + "--tune none --stored 50 --costs --pack2 second").expect(0);

    SavedRun run = SavedRun.in(folder);
    assertThat(run.json().get("doubts"))
        .filteredOn(doubt -> doubt.get("kind").asText().equals("missing"))
        .map(doubt -> doubt.get("step").asText())
        .containsExactly("inline", "pack two-stage");
    assertThat(run.text("/inline/skipped")).contains("crashed");
    assertThat(run.text("/pack2/skipped")).contains("MemoryError");
    assertThat(run.number("/tradeoff/0/ratio")).isPositive();
    assertThat(run.number("/costs/verify/median_ms")).isPositive();
  }
}
