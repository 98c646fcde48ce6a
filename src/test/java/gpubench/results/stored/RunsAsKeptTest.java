package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.pack.Packs;
import gpubench.results.upload.Upload;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored runs as people keep them. */
class RunsAsKeptTest {
  @TempDir Path folder;

  @Test
  void whatToolsLeaveBehindIsNoFaultAndIsNotSent() throws IOException {
    Path run = StoredRuns.copy(folder);
    Files.createDirectory(run.resolve(".ipynb_checkpoints"));
    for (String name :
        List.of(
            ".ipynb_checkpoints/result-checkpoint.json",
            ".row.md.swp",
            "raw.txt~",
            "#gate.txt#",
            "~$row.md",
            ".directory",
            "report.html:Zone.Identifier",
            "Untitled.ipynb")) {
      Files.writeString(run.resolve(name), "{}");
    }

    assertThat(Verifier.faults(FolderSearch.at(run).getFirst())).isEmpty();
    Path zip = Files.write(folder.resolve("sent.zip"), Upload.zip(FolderSearch.at(run)));
    assertThat(FolderSearch.at(zip).getFirst().names())
        .isEqualTo(FolderSearch.at(StoredRuns.REAL).getFirst().names());
  }

  @Test
  void lineEndingsThatGitChangedComeWithTheCommandThatUndoesIt() throws Exception {
    Path run = StoredRuns.copy(folder);
    for (Path file : Folders.list(run, "*")) {
      Files.writeString(file, Files.readString(file).replace("\n", "\r\n"));
    }

    List<String> faults = Verifier.faults(FolderSearch.at(run).getFirst());
    assertThat(faults).singleElement().asString().contains(".gitattributes");
    new Cli(run, "sh", "-c", faults.getFirst().replaceFirst(".*with: (.*) \\(and.*", "$1"))
        .run("")
        .expect(0);
    assertThat(Verifier.faults(FolderSearch.at(run).getFirst())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"runs.tar.gz, tar -xf", "results.md, results-<date> folders"})
  void aFileThatIsNoRunSaysWhatToNameInstead(String name, String advice) throws IOException {
    Path file = Files.writeString(folder.resolve(name), "x");

    assertThatThrownBy(() -> Runs.loadReadable(List.of(file))).hasMessageContaining(advice);
  }

  @Test
  void aManifestMayHaveCommentsAndTrailingCommas() throws IOException {
    Path pack = TestPacks.copy(Path.of("packs/tiny-mh"), folder);
    TestPacks.edit(pack, "pack.json", "\"format\": 1,", "// mine\n\"format\": /* the first */ 1,");
    TestPacks.edit(pack, "pack.json", "\"vectors.json\"", "\"vectors.json\",");

    assertThat(Packs.inFolder(pack).hashId()).isEqualTo(TestPacks.tiny().hashId());
  }
}
