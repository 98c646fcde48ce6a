package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.FigureCheck;
import gpubench.results.compare.Comparison;
import gpubench.results.report.Report;
import gpubench.results.report.Summary;
import gpubench.testing.StoredRuns;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the readers print for known runs. After a change that is meant, copy target/pinned over. */
class PinnedOutputTest {
  private static final List<Runs.LoadedRun> RUNS =
      Stream.of(StoredRuns.json(), onACard(), cutShort()).map(StoredRuns::loaded).toList();

  @ParameterizedTest
  @ValueSource(
      strings = {"table.md", "table.csv", "page.txt", "summary.txt", "compare.md", "verify.txt"})
  void theOutputIsAsItWas(String name) throws IOException {
    String text = output(name).replace("\r", "").strip() + "\n";
    Path written =
        Files.writeString(Files.createDirectories(Path.of("target/pinned")).resolve(name), text);
    assertThat(written).hasSameTextualContentAs(Path.of("src/test/resources/pinned", name));
  }

  private static String output(String name) {
    Report report = new Report(RUNS, Map.of("card", 2.5));
    return switch (name) {
      case "table.md" -> report.as(Report.Format.MD);
      case "table.csv" -> report.as(Report.Format.CSV);
      // The chart library, the style and the long series would only bury the rest.
      case "page.txt" ->
          report
              .as(Report.Format.HTML)
              .replaceAll("(?s)<(script|style)>.*?</\\1>", "")
              .replaceAll("(\\[(?:[\\d.]+,){6})[\\d.,]+", "$1...");
      case "summary.txt" -> lines(run -> Summary.lines(run.result()));
      case "compare.md" ->
          lines(run -> new Comparison(RUNS.get(1), run, Comparison.Rules.DEFAULT).lines());
      default -> lines(run -> FigureCheck.faults(run.result()).stream().sorted().toList());
    };
  }

  private static String lines(Function<Runs.LoadedRun, List<String>> ofRun) {
    return RUNS.stream()
        .map(run -> String.join("\n", ofRun.apply(run)))
        .collect(Collectors.joining("\n\n"));
  }

  private static ObjectNode onACard() {
    ObjectNode json = StoredRuns.steady("card", 200);
    return StoredRuns.with(
        json,
        "/device/kind",
        "gpu",
        "/device/name",
        "Card",
        "/in_cache",
        StoredRuns.with(json.at("/sweep/0").deepCopy(), "/dataset_mib", 8, "/mhash_per_s", 900),
        "/telemetry",
        Map.of(
            "mean_watts",
            300,
            "joules_per_mhash",
            1.5,
            "before",
            Map.of("power_limit_watts", 700),
            "series",
            List.of(Map.of("seconds", 1, "watts", 299, "core_mhz", 1980, "memory_mhz", 2619))),
        "/recompile/nvrtc",
        Map.of("median_ms", 101, "samples_ms", List.of(99, 100, 104), "version", "13.0"),
        "/inline/ratio",
        0.25,
        "/pack2/files/hash.c",
        "0".repeat(64),
        "/build/total_ms",
        1000);
  }

  private static ObjectNode cutShort() {
    ObjectNode json = StoredRuns.json();
    json.withArray("sweep")
        .set(4, Json.object().put("dataset_mib", 1024).put("skipped", "no room"));
    return StoredRuns.with(
        json,
        "/label",
        "cut",
        "/status",
        "interrupted",
        "/pack2/files/vectors.json",
        "1".repeat(64),
        "/sweep/1/unverified",
        "no vectors",
        "/inline",
        Map.of("skipped", "it differs", "wrong_results", true),
        "/recompile/opencl",
        Map.of("skipped", "not reached"));
  }
}
