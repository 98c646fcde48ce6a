package gpubench.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import gpubench.results.Run;
import gpubench.results.StepResult.StepFiles;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.Migration;
import gpubench.results.stored.Runs;
import gpubench.results.stored.Verifier;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * A run folder that a test has produced. Opening one checks its checksums, its figures and its
 * schema, so every test that reads a run also tests how it was saved.
 */
public record SavedRun(Path folder, JsonNode json) {
  /**
   * A pattern for a rate in a cell. It allows the mark that a busy host causes by stalling between
   * two launches, so it suits tests that are not about that mark.
   */
  public static final String RATE = "[0-9.]+(\\(doubtful\\))?";

  /** Opens the only run folder inside an output folder. */
  public static SavedRun in(Path out) throws IOException, InterruptedException {
    List<Path> folders = Folders.list(out, "results-*");
    assertThat(folders).singleElement().asString().matches(".*/results-\\d{8}-\\d{6}");
    SavedRun run = at(folders.getFirst());
    assertThat(Migration.upgrade(run.json().deepCopy()))
        .as("a new run needs no migration")
        .isEqualTo(run.json());
    assertThat(Files.exists(out.resolve("results.md")))
        .as("only a complete run has a row")
        .isEqualTo(run.text("/status").equals("complete"));
    return run;
  }

  public static SavedRun at(Path folder) throws IOException, InterruptedException {
    assertThat(new Cli(folder, "sha256sum").run("--strict -c SHA256SUMS").expect(0).out())
        .hasLineCount(Folders.list(folder, "*").size() - 1);
    SavedRun run =
        new SavedRun(folder, Json.parse(Files.readString(folder.resolve("result.json"))));
    assertThat(Verifier.faults(FolderSearch.at(folder).getFirst())).isEmpty();
    assertThat(schemaFaults(run.json())).isEmpty();
    Run readBack = Runs.loadOne(folder).result();
    assertThat(Json.parse(readBack.json().toString()))
        .as("read back and written again")
        .isEqualTo(Json.parse(Migration.upgrade(run.json().deepCopy()).toString()));
    StepFiles.of(readBack)
        .forEach(
            (name, lines) -> assertThat(folder.resolve(name)).hasContent(String.join("\n", lines)));
    return run;
  }

  public static Set<ValidationMessage> schemaFaults(JsonNode result) throws IOException {
    return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
        .getSchema(Files.readString(Path.of("docs/result.schema.json")))
        .validate(result);
  }

  public String text(String pointer) {
    return json.requiredAt(pointer).asText();
  }

  public double number(String pointer) {
    return json.requiredAt(pointer).doubleValue();
  }

  public List<String> files() {
    return Folders.list(folder, "*").stream().map(file -> file.getFileName().toString()).toList();
  }

  /** Returns the cells of the run's row in row.md. */
  public List<String> cells() throws IOException {
    String row = Files.readAllLines(folder.resolve("row.md")).getLast();
    return List.of(row.substring(2, row.length() - 2).split(" \\| ", -1));
  }
}
