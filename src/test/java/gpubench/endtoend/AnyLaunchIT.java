package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hashes of several kernels, each with a launch and a build of its own. */
class AnyLaunchIT {
  static final String SHORT =
      "run --pack pack --pack2 none --minutes 0.001 --batches 2 --no-compile-times --tune none"
          + " --no-ceiling ";

  @TempDir Path folder;

  @Test
  void stagesAreTimedAsAWholeAndEachSizeHasItsOwnBinary() throws Exception {
    TestPacks.anyLaunch(folder.resolve("pack"));
    Cli.onPocl(folder).run(SHORT + "--sweep 2 --set rounds=48 --set words=4").expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.json().at("/raw/stages").findValuesAsText("entry"))
        .containsExactly("gather", "part", "finish");
    assertThat(
            run.json().at("/raw/stages").findValues("share").stream()
                .mapToDouble(JsonNode::asDouble)
                .sum())
        .isBetween(0.999, 1.001);
    assertThat(run.text("/sweep/0/checked_by")).isEqualTo("reference");
    assertThat(run.text("/pack/title")).isEqualTo("any-launch (rounds=48, words=4)");

    TestPacks.edit(
        folder.resolve("pack"),
        "pack.json",
        "${table.bytes / 4}",
        "${table.bytes / dataset_mib / 4}");
    assertThat(Cli.onPocl(folder).run(SHORT + "--sweep 2 --out second").expect(1).err())
        .contains("fails the gate as compiled for 2 MiB");
  }

  @ParameterizedTest
  @CsvSource({
    "cuda, panama, '\"max_batch\": 256'",
    "cuda, jni, '\"batch\": 48'",
    "opencl, jni, '\"batch\": 4'"
  })
  void everyLaunchPassesOnEachLane(String lane, String binding, String batch) throws Exception {
    TestPacks.edit(
        TestPacks.anyLaunch(folder.resolve("pack")), "pack.json", "\"max_batch\": 256", batch);
    assertThat(
            (lane.equals("cuda") ? Cli.onCudaSim(folder) : Cli.onPocl(folder))
                .run("gate --pack pack --binding " + binding)
                .expect(0)
                .out())
        .endsWith("OVERALL: PASS (96/96)\n");
  }

  @Test
  void aBatchOfOneHashMayBeAMacro() throws Exception {
    Path pack = TestPacks.example("two-stage", folder.resolve("pack"));
    TestPacks.edit(pack, "pack.json", "\"group_size\": 128,", "\"group_size\": 1, \"batch\": 1,");
    TestPacks.edit(pack, "pack.json", "\"${rounds}\"", "\"${rounds * count}\"");
    Cli.onPocl(folder).run(SHORT + "--sweep none").expect(0);
    assertThat(SavedRun.in(folder).cells()).contains("96/96 PASS");
  }

  @Test
  void whatSetUpMakesOfEachHeaderCanBePassedByValue() throws Exception {
    Path pack = TestPacks.example("two-stage", folder.resolve("pack"));
    TestPacks.edit(
        pack,
        "kernels.c",
        "// One thread",
        "KERNEL void keep(GLOBAL Header *kept, Header header) { kept[1] = header; }\n//");
    TestPacks.edit(pack, "pack.json", "{\"bytes\": \"header\"}", "{\"contents\": \"kept[32:64]\"}");
    TestPacks.edit(pack, "pack.json", "\"buffers\": {", "\"buffers\": {\"kept\": {\"bytes\": 64},");
    TestPacks.edit(
        pack,
        "pack.json",
        "\"setup\": [",
        "\"setup\": [{\"entry\": \"keep\", \"items\": 1, \"arguments\": [{\"buffer\": \"kept\"},"
            + " {\"bytes\": \"header\"}]},");
    ObjectNode vectors = Json.object();
    for (String header : List.of("11".repeat(32), "22".repeat(32))) {
      String line =
          Cli.gpubench(folder)
              .run("hash --pack pack --on reference --nonce 5 --header", header)
              .expect(0)
              .out();
      vectors
          .withArray("cases")
          .addObject()
          .put("header", header)
          .put("nonce", 5)
          .put("hash", line.substring(17, 33));
    }
    Files.writeString(pack.resolve("vectors.json"), vectors.toString());
    assertThat(Cli.onPocl(folder).run("gate --pack pack").expect(0).out())
        .endsWith("OVERALL: PASS (2/2)\n");
  }

  @Test
  void packCheckFindsSharedMemoryThatHasNoSize() throws Exception {
    TestPacks.edit(
        TestPacks.anyLaunch(folder.resolve("pack")),
        "pack.json",
        "\"shared_bytes\": \"52000 + group_size * 4\",",
        "");
    TestPacks.edit(folder.resolve("pack"), "pack.json", "\"compiler\": \"nvcc\",", "");
    assertThat(
            Cli.gpubench(folder)
                .with("GPUBENCH_NVRTC", Needs.nvrtc(12).toString())
                .run("pack check pack --lane cuda")
                .expect(2)
                .err())
        .contains("cuda.hash[0] has no shared_bytes, but gather<4> uses extern __shared__");
  }

  @Test
  void aFaultNamesItsKernelAndBuffer() throws Exception {
    TestPacks.edit(
        TestPacks.example("two-stage", folder.resolve("pack")),
        "pack.json",
        "\"items\": \"table.bytes / 4\"",
        "\"items\": \"table.bytes / 4 + 999\"");
    assertThat(Cli.onCudaSim(folder).run("gate --pack pack --set dataset_mib=1").expect(3).err())
        .contains("build_table", "the buffer table", "round_up")
        .doesNotContain("check the card");
  }
}
