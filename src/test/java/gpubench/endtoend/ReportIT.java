package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that read stored runs, and the page in a real browser. */
class ReportIT {
  // Appended to the page: clicks two headings, and leaves what a reader would see in the title.
  private static final String INSPECTION =
      """
      <script type="module">
      const orderBy = (heading) => {
        [...document.querySelectorAll("th")].find((cell) => cell.textContent === heading).click();
        return [...document.querySelector("tbody").rows].map((row) => row.cells[0].textContent.slice(0, 4)).join();
      };
      const charts = [...document.querySelectorAll("canvas")].map((canvas) => Chart.getChart(canvas));
      document.title = [charts.map((chart) => chart.scales.x.type).join(), charts[0].data.datasets.length, orderBy("Mhash/J"), orderBy("Mhash/J"), orderBy("run"),
        document.images.length, document.documentElement.scrollWidth <= innerWidth && [...document.querySelectorAll("th, td")].every((cell) => cell.getBoundingClientRect().right <= innerWidth),
        [...document.querySelectorAll(".legend")].every((legend) => legend.children.length > 0)].join(" ");
      </script>
      """;

  private static final String STUDY_INSPECTION =
      """
      <script type="module">
      const all = (selector, root = document) => [...root.querySelectorAll(selector)];
      const chart = Chart.getChart(document.querySelector("section canvas"));
      const drawn = chart.getDatasetMeta(1).data.filter((point) => point.x >= chart.chartArea.left && point.x <= chart.chartArea.right);
      const emptyColumns = all("th").filter((heading) => [...heading.closest("table").tBodies[0].rows].every((row) => ["", "n/a"].includes(row.cells[heading.cellIndex].textContent)));
      const emptySections = all("section").filter((section) => all("li, td, canvas", section).length === 0);
      document.title = `${document.querySelector("h1").textContent}, ${chart.scales.y.ticks.length} rows of ${drawn.length} points, ${emptyColumns.length} empty columns, ${emptySections.length} empty sections, fits: ${document.documentElement.scrollWidth <= innerWidth}`;
      </script>
      """;

  @TempDir Path folder;

  @Test
  void aPacksAnswersDecideWhetherCompareTakesItForTheSameHash() throws Exception {
    for (String name : List.of("first", "edited", "rewritten")) {
      Path pack = TestPacks.example("two-stage", folder.resolve(name));
      if (name.equals("rewritten")) {
        TestPacks.edit(pack, "reference.py", "\n", "\r\n");
      } else {
        // No word of this command is a file, so the pack's digests do not cover the reference.
        TestPacks.edit(pack, "pack.json", "\"reference.py\"", "\"-m\", \"reference\"");
      }
      if (name.equals("edited")) {
        TestPacks.edit(pack, "reference.py", "0x85EBCA6B", "0x85EBCA6D");
        TestPacks.edit(pack, "common.h", "0x85ebca6bu", "0x85ebca6du");
      }
      Cli.onPocl(folder)
          .run(
              "run --quick --pack2 none --sweep none --tune none --no-ceiling --no-compile-times"
                  + " --minutes 0.001 --set dataset_mib=1 --pack "
                  + name
                  + " --out out-"
                  + name)
          .expect(0);
    }

    Cli cli = Cli.gpubench(folder);
    assertThat(cli.run("compare out-first out-edited").refusal())
        .contains("different hashes", "two-stage (dataset_mib=1) on 1 MiB");
    assertThat(cli.run("compare out-first out-rewritten").out()).contains("| raw, Mhash/s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1280,900", "390,800"})
  void thePageDrawsSortsAndFitsItsWindow(String window) throws Exception {
    save(
        "fast.json",
        withSensors(StoredRuns.steady("fast</script><img src=x>" + "w".repeat(150), 200), 4));
    save("lean.json", withSensors(StoredRuns.steady("lean", 100), 1));
    Cli.gpubench(folder)
        .run("report fast.json lean.json --out pages/cards.html", StoredRuns.REAL)
        .expect(0);
    Path page =
        Files.writeString(
            folder.resolve("pages/cards.html"), INSPECTION, StandardOpenOption.APPEND);

    assertThat(titleInABrowser(page, window))
        .isEqualTo(
            "logarithmic,linear,linear,linear,linear,category 9 lean,fast,pthr"
                + " fast,lean,pthr fast,lean,pthr 0 true true");
  }

  @Test
  void theExitStatusesCanGuardAPipeline() throws Exception {
    save("base.json", StoredRuns.steady("base", 100));
    save("new.json", StoredRuns.steady("new", 95));
    Cli cli = Cli.gpubench(folder);
    assertThat(
            cli.run("compare base.json new.json --json")
                .expect(4)
                .json()
                .at("/figures/0/verdict")
                .asText())
        .isEqualTo("slower");
    assertThat(cli.run("compare base.json new.json --threshold 6%").expect(0).out())
        .contains("-5.0%", "The set-up is the same.");
    Path damaged = StoredRuns.copy(folder);
    Files.delete(damaged.resolve("raw.txt"));
    assertThat(cli.run("verify absent", damaged, StoredRuns.REAL).expect(1).out())
        .contains("raw.txt is missing", ": OK");
    assertThat(cli.run("report base.json --out results.md").refusal()).contains("would spoil");
    assertThat(cli.run("report", damaged.resolve("gate.txt")).refusal())
        .contains("gate.txt is cut short, damaged or not JSON");
    assertThat(folder.resolve("report.html")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1280,900", "390,800"})
  void aStudysPageOpensWithItsConclusionAndItsRatiosAndHasNothingEmpty(String window)
      throws Exception {
    Cli.gpubench(folder)
        .run(
            "report --out study.html",
            Path.of("src/test/resources/stored/study-1").toAbsolutePath())
        .expect(0);
    Path page =
        Files.writeString(
            folder.resolve("study.html"), STUDY_INSPECTION, StandardOpenOption.APPEND);

    assertThat(titleInABrowser(page, window))
        .isEqualTo("Conclusion, 2 rows of 3 points, 0 empty columns, 0 empty sections, fits: true");
  }

  private String titleInABrowser(Path page, String window) throws Exception {
    Cli browser = new Cli(folder, Needs.program("chromium-headless-shell", "chromium").toString());
    String options =
        "--headless --disable-gpu --no-first-run --disable-background-networking"
            + " --disable-component-update --dump-dom --window-size="
            + window
            + (System.getProperty("user.name").equals("root") ? " --no-sandbox" : "");
    String document =
        browser
            .run(options, "--user-data-dir=" + folder.resolve("profile"), page.toUri())
            .expect(0)
            .out();
    return document.substring(
        document.indexOf("<title>") + "<title>".length(), document.indexOf("</title>"));
  }

  private void save(String name, ObjectNode json) throws IOException {
    Files.writeString(folder.resolve(name), json.toString());
  }

  private static ObjectNode withSensors(ObjectNode run, double joules) {
    return StoredRuns.with(
        run,
        "/telemetry",
        Map.of(
            "mean_watts",
            300,
            "joules_per_mhash",
            joules,
            "series",
            IntStream.range(0, 9)
                .mapToObj(
                    second ->
                        Map.of(
                            "seconds",
                            second,
                            "watts",
                            300 + second,
                            "core_mhz",
                            1900,
                            "memory_mhz",
                            2600))
                .toList()));
  }
}
