package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.cli.Main;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The recipe of docs/development.md: a family that only adds files to the jar's. */
class ExtensionIT {
  @TempDir Path folder;

  private Cli extended() {
    String path =
        Stream.of(Cli.JAR, "target/test-classes", "src/test/resources/extension")
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(":"));
    return Cli.gpubench(folder)
        .with("OCL_ICD_VENDORS", Needs.pocl().toString())
        .startedBy(Cli.JAVA, "-cp", path, Main.class.getName());
  }

  @Test
  void aNewFamilyReachesEveryCommand() throws Exception {
    extended().run("pack new toy --family toy --words 8").expect(0);

    JsonNode run =
        extended()
            .run(
                "--lane opencl --device 0 --pack toy --pack2 none --minutes 0.01 --no-compile-times"
                    + " --batches 1 --tune none  --json")
            .expect(0)
            .json();
    assertThat(run.at("/gate/passed").asInt()).isEqualTo(96);
    assertThat(run.at("/raw/checked_hashes").asInt()).isPositive();
    assertThat(run.at("/ceiling/skipped").asText()).contains("needs a dataset");

    Path stored = Folders.list(folder, "results-*").getFirst();
    extended().run("verify", stored).expect(0);
    Cli.gpubench(folder).run("verify", stored).expect(0);
    extended().run("report --out both.md", stored, StoredRuns.REAL).expect(0);
    assertThat(folder.resolve("both.md")).content().contains("| toy");
    Path changed =
        Files.writeString(
            folder.resolve("changed.json"),
            StoredRuns.with((ObjectNode) run, "/raw/mhash_per_s", 1e9).toString());
    assertThat(extended().run("compare", stored, changed).expect(0).out())
        .contains("| raw, Mhash/s");
    assertThat(extended().run("verify", changed).expect(1).out()).contains("raw.mhash_per_s is");

    TestPacks.edit(folder.resolve("toy"), "toy.c", "FILL(pads + (u64)MINE * WORDS)", "{}");
    extended().run("gate --lane opencl --device 0 --pack toy").expect(1);
  }
}
