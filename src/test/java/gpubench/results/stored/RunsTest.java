package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.results.Run;
import gpubench.results.upload.Upload;
import gpubench.system.Folders;
import gpubench.system.error.BenchException;
import gpubench.testing.SavedRun;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import gpubench.text.Markdown;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunsTest {
  @TempDir Path folder;

  @Test
  void theStoredRunOfEverySchemaOpensWholeAndVerifies() throws Exception {
    for (int schema = 1; schema <= Run.SCHEMA; schema++) {
      Path stored =
          Folders.list(Path.of("src/test/resources/stored/schema-" + schema), "results-*")
              .getFirst();
      SavedRun saved = SavedRun.at(stored);
      Run run = Runs.loadOne(stored).result();
      assertThat(saved.number("/schema")).isEqualTo(schema);
      assertThat(Markdown.cells(ResultsRow.of(run, run.device().title()).line()))
          .isEqualTo(saved.cells());
    }
    assertThat(SavedRun.schemaFaults(StoredRuns.with(StoredRuns.json(), "/raw/mhash_per_s", null)))
        .isNotEmpty();
  }

  @Test
  void everyWayOfKeepingARunGivesTheSameRun() throws IOException {
    String text = Files.readString(StoredRuns.REAL.resolve("result.json"));
    Map<String, byte[]> fromAMac = StoredRuns.entries("my runs/results-20300102-030405/");
    fromAMac.put("__MACOSX/my runs/._result.json", new byte[3]);
    fromAMac.put("my runs/.DS_Store", new byte[3]);
    Path copy = StoredRuns.copy(folder.resolve("a/b"));
    Files.createFile(copy.resolve(".DS_Store"));
    List<Path> whole =
        List.of(
            copy,
            copy.resolve("result.json"),
            folder.resolve("a"),
            Files.createSymbolicLink(folder.resolve("link"), copy),
            StoredRuns.zip(folder.resolve("flat.zip"), StoredRuns.entries("")),
            StoredRuns.zip(folder.resolve("windows.ZIP"), StoredRuns.entries("run\\")),
            StoredRuns.zip(folder.resolve("mac"), fromAMac),
            Files.write(folder.resolve("ours.zip"), Upload.zip(FolderSearch.at(copy))));
    List<Path> lone =
        List.of(
            Files.writeString(folder.resolve("bom.json"), "\uFEFF" + text.replace("\n", "\r\n")),
            Files.writeString(folder.resolve("wide.json"), text, UTF_16),
            Files.writeString(folder.resolve("all.json"), "[" + text + "]"),
            Files.writeString(
                folder.resolve("later.json"),
                StoredRuns.with(
                        StoredRuns.json(),
                        "/novel",
                        List.of(1e300),
                        "/recompile/cold",
                        true,
                        "/raw/statistics/novel",
                        "x")
                    .toString()));
    assertThat(whole)
        .allSatisfy(
            path -> assertThat(Verifier.faults(FolderSearch.at(path).getFirst())).isEmpty());
    assertThat(Runs.load(Stream.concat(whole.stream(), lone.stream()).toList()))
        .singleElement()
        .extracting(Runs.LoadedRun::result)
        .isEqualTo(Runs.loadOne(StoredRuns.REAL).result());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "schema": 1         | "schema": 2            | has schema 2, and this gpubench reads up to 1
          "schema": 1         | "format": 1            | no schema number
          "label"             | "name"                 | it has no label
          "passed": 96        | "passed": "many"       | gate.passed is of the wrong type
          "sweep": [          | "sweep": [null,        | is of the wrong type
          "price_per_hour": 0 | "price_per_hour": 1e999, "x": 0 | holds the number
          "provenance"        | provenance             | cut short, damaged or not JSON
          """)
  void aForeignOrNewerFileIsNamedAndRefused(String from, String to, String message)
      throws IOException {
    Path run = TestPacks.edit(StoredRuns.copy(folder), "result.json", from, to);
    assertThatThrownBy(() -> Runs.load(List.of(run, folder.resolve("absent"))))
        .isInstanceOf(BenchException.class)
        .hasMessageContainingAll(
            run + "/result.json", message, folder.resolve("absent") + ": No such file");
  }

  @ParameterizedTest
  @CsvSource({"/sweep,256", "/tradeoff,32", "/programs,500", "/memory/points,4096"})
  void aListMayBeAsLongAsTheOptionsAllowAndNoLonger(String list, int most) {
    IntFunction<Run> read =
        length ->
            ResultReader.of(
                StoredRuns.with(StoredRuns.json(), list, Collections.nCopies(length, Map.of())),
                "file");

    assertThat(read.apply(most).json().at(list)).hasSize(most);
    assertThatThrownBy(() -> read.apply(most + 1))
        .hasMessageContainingAll("file is not a result", "more than " + most + " entries");
  }

  @Test
  void aFileOfTooManyRunsTokensOrLevelsIsRefused() throws IOException {
    Map<String, String> messageByText =
        Map.of(
            "[" + "{},".repeat(128) + "{}]", "more than 128 runs",
            "[" + "0,".repeat(2_000_000) + "0]", "far more than any run",
            "[".repeat(65) + "]".repeat(65), "far more than any run");
    for (Map.Entry<String, String> each : messageByText.entrySet()) {
      Path file = Files.writeString(folder.resolve("large.json"), each.getKey());
      assertThatThrownBy(() -> Runs.loadOne(file)).hasMessageContaining(each.getValue());
    }
  }

  @Test
  void aFolderParsesItsResultOnce() {
    StoredFolder stored = FolderSearch.at(StoredRuns.REAL).getFirst();

    assertThat(stored.results()).isSameAs(stored.results());
  }

  @Test
  void aFileCutAnywhereIsRefusedByName() throws IOException {
    Random random = new Random(7);
    for (byte[] whole :
        List.of(
            Files.readAllBytes(StoredRuns.REAL.resolve("result.json")),
            Upload.zip(FolderSearch.at(StoredRuns.REAL)))) {
      for (int i = 0; i < 40; i++) {
        Path cut =
            Files.write(
                folder.resolve("cut"),
                Arrays.copyOf(whole, i < 4 ? i : random.nextInt(whole.length - 2)));
        assertThatThrownBy(() -> Runs.loadOne(cut))
            .isInstanceOf(BenchException.class)
            .hasMessageStartingWith(cut.toString());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"../evil", "/etc/evil", "run/../../evil", "..\\evil", "C:/evil"})
  void aZipThatLeadsOutOfItsFolderIsRefused(String name) throws IOException {
    Map<String, byte[]> entries = StoredRuns.entries("run/");
    entries.put(name, new byte[1]);
    Path zip = StoredRuns.zip(folder.resolve("evil.zip"), entries);
    assertThatThrownBy(() -> FolderSearch.at(zip)).hasMessageContaining("leads out of the folder");
  }

  @Test
  void aZipIsNotUnpackedBeyondItsBoundsOrWhatItDeclares() throws IOException {
    Path zip =
        StoredRuns.zip(
            folder.resolve("bomb.zip"),
            Map.of("result.json", new byte[(Directory.MAX_FILE_MIB << 20) + 1]));
    assertThatThrownBy(() -> Runs.loadOne(zip)).hasMessageContaining("over 64 MiB");
    byte[] bytes = Files.readAllBytes(zip);
    int declaredSize = new String(bytes, ISO_8859_1).lastIndexOf("PK\1\2") + 24;
    Files.write(
        zip,
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(declaredSize, 100).array());
    assertThatThrownBy(() -> Runs.loadOne(zip)).hasMessageContaining("It is damaged");
  }

  @Test
  void aFolderWithRedirectedOutputIsNoRunButTheRunsAndZipsInItAre() throws IOException {
    Path run = StoredRuns.copy(folder);
    Path lone = Files.copy(run.resolve("result.json"), folder.resolve("result.json"));
    Files.createFile(folder.resolve("run.log"));
    Files.writeString(folder.resolve("cut.zip"), "PK");
    StoredRuns.zip(folder.resolve("good.zip"), StoredRuns.entries(""));
    StoredRuns.zip(folder.resolve("photos.zip"), Map.of("a.png", new byte[1]));
    assertThat(FolderSearch.at(folder))
        .extracting(StoredFolder::title)
        .containsExactly(folder + "/cut.zip", folder + "/good.zip", run.toString());
    assertThatThrownBy(() -> Runs.load(List.of(folder)))
        .hasMessageContaining("cut.zip cannot be used");
    assertThat(FolderSearch.at(lone).getFirst().names()).containsExactly("result.json");
    assertThat(Verifier.faults(FolderSearch.at(lone).getFirst())).isEmpty();
  }

  @Test
  void aLinkCannotPutAnotherFileIntoAZip() throws IOException {
    Path run = StoredRuns.copy(folder);
    Files.createSymbolicLink(
        run.resolve("notes.txt"), Files.writeString(folder.resolve("private"), "x"));
    assertThatThrownBy(() -> Upload.zip(FolderSearch.at(run)))
        .hasMessageContaining("leads out of the folder");
  }
}
