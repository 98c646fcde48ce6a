package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.FigureCheck;
import gpubench.system.Folders;
import gpubench.system.Sha256;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import gpubench.text.Markdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifierTest {
  @TempDir Path folder;

  @Test
  void everyFaultIsListed() throws IOException {
    Path run = StoredRuns.copy(folder);
    Files.delete(run.resolve("gate.txt"));
    Files.writeString(run.resolve("raw.txt"), "more", StandardOpenOption.APPEND);
    Files.createFile(Files.createDirectory(run.resolve("sub")).resolve("extra"));
    Files.writeString(
        run.resolve("SHA256SUMS"),
        "junk\n" + "0".repeat(64) + "  ../outside\n",
        StandardOpenOption.APPEND);
    assertThat(faults(run))
        .containsExactlyInAnyOrder(
            "gate.txt is missing",
            "raw.txt differs from its checksum",
            "sub/extra is extra: SHA256SUMS does not list it",
            "line 17 of SHA256SUMS is not a checksum",
            "../outside is missing");
  }

  @Test
  void anEarlierRowThatGaveNoDatasetTheSizeZeroStillHolds() throws IOException {
    Path run =
        TestPacks.edit(StoredRuns.copy(folder), "row.md", "Mhash/s at 1 GiB", "Mhash/s at 0 MiB");
    assertThat(faults(run)).anyMatch(fault -> fault.contains("has the heading"));

    Files.writeString(
        run.resolve("result.json"),
        StoredRuns.with(StoredRuns.json(), "/options/dataset_mib", 0).toString());

    assertThat(faults(run)).noneMatch(fault -> fault.contains("has the heading"));
  }

  @Test
  void checksumsAsOtherToolsWriteThemStillHold() throws IOException {
    Path run =
        TestPacks.edit(
            TestPacks.edit(StoredRuns.copy(folder), "SHA256SUMS", "  ", " *./"),
            "SHA256SUMS",
            "\n",
            "\r\n");
    assertThat(faults(run)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/raw/mhash_per_s",
        "/raw/hashes",
        "/raw/seconds",
        "/raw/batches",
        "/raw/statistics/ci95_low_mhash_per_s",
        "/sweep/2/mhash_per_s",
        "/pack2/mhash_per_s",
        "/inline/ratio",
        "/inline/mhash_per_s",
        "/inline/honest_batches/seconds",
        "/ceiling/fraction",
        "/sweep/0/ceiling/reads_per_s",
        "/recompile/opencl/median_ms",
        "/build/total_ms",
        "/cost/per_terahash",
        "/knee/fall",
        "/gate/passed"
      })
  void aFigureThatDoesNotFollowFromTheSamplesIsFoundUnderFreshChecksums(String pointer)
      throws IOException {
    Path run = StoredRuns.copy(folder);
    Files.writeString(
        run.resolve("result.json"),
        StoredRuns.with(
                StoredRuns.json(),
                pointer,
                StoredRuns.json().requiredAt(pointer).doubleValue() * 1.037)
            .toString());
    assertThat(faults(resealed(run))).anyMatch(fault -> fault.startsWith("result.json: "));
  }

  @Test
  void theTrafficOfAHashMustBeThatOfItsCeiling() {
    ObjectNode right = StoredRuns.with(StoredRuns.json(), "/costs/bytes_per_hash", 512);
    ObjectNode wrong = StoredRuns.with(StoredRuns.json(), "/costs/bytes_per_hash", 640);
    assertThat(FigureCheck.faults(StoredRuns.loaded(right).result())).isEmpty();
    assertThat(FigureCheck.faults(StoredRuns.loaded(wrong).result()))
        .containsExactly("costs.bytes_per_hash is 640, but the samples give 512");
  }

  @Test
  void energyMustFollowFromThePowerAndTheRate() {
    double joules = 300 / StoredRuns.json().at("/raw/wall_mhash_per_s").doubleValue();
    assertThat(
            Stream.of(1.05, 0.1)
                .map(
                    factor ->
                        StoredRuns.with(
                            StoredRuns.json(),
                            "/telemetry",
                            Map.of("mean_watts", 300, "joules_per_mhash", factor * joules)))
                .map(json -> FigureCheck.faults(StoredRuns.loaded(json).result()).size()))
        .containsExactly(0, 1);
  }

  @Test
  void everyCellOfTheRowMustFollowFromTheResult() throws IOException {
    Path run = StoredRuns.copy(folder);
    List<String> table = Files.readAllLines(run.resolve("row.md"));
    for (int column = 0; column < ResultsRow.COLUMNS; column++) {
      List<String> cells = new ArrayList<>(Markdown.cells(table.getLast()));
      cells.set(column, "9");
      Files.write(run.resolve("row.md"), List.of(table.get(0), table.get(1), Markdown.row(cells)));
      assertThat(faults(resealed(run)))
          .singleElement()
          .asString()
          .startsWith("row.md has '9' under ");
    }
    Files.writeString(
        run.resolve("row.md"), String.join("\n", table).replace("(1 min)", "(10 min)"));
    assertThat(faults(resealed(run))).singleElement().asString().contains("heading", "(10 min)");
  }

  @Test
  void aTruncatedResultIsDamageButAnIntactNewerOneIsNot() throws IOException {
    Path run =
        TestPacks.edit(StoredRuns.copy(folder), "result.json", "\"schema\": 1", "\"schema\": 7");
    assertThatThrownBy(() -> faults(resealed(run))).hasMessageContaining("Use a newer gpubench");
    Files.writeString(run.resolve("result.json"), "{\"schema\": 1, ");
    assertThat(faults(run)).hasSize(2).last().asString().contains("cut short");
  }

  private static List<String> faults(Path run) {
    return Verifier.faults(FolderSearch.at(run).getFirst());
  }

  private static Path resealed(Path run) throws IOException {
    Files.delete(run.resolve("SHA256SUMS"));
    List<String> lines = new ArrayList<>();
    for (Path file : Folders.list(run, "*")) {
      lines.add(Sha256.hex(Files.readAllBytes(file)) + "  " + file.getFileName());
    }
    Files.write(run.resolve("SHA256SUMS"), lines);
    return run;
  }
}
