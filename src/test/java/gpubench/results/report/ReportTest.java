package gpubench.results.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import gpubench.results.Doubt;
import gpubench.results.Run;
import gpubench.results.stored.Runs;
import gpubench.testing.StoredRuns;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  @Test
  void onlyLikeAndRightRunsAreRankedTogether() {
    List<Group> groups =
        Group.of(
            ReportedRun.of(
                loaded(
                    StoredRuns.steady("slow", 100),
                    StoredRuns.with(StoredRuns.steady("fast", 200), "/cost/price_per_hour", 4),
                    StoredRuns.with(StoredRuns.steady("wrong", 900), "/status", "gate-failed"),
                    StoredRuns.with(
                        StoredRuns.steady("unchecked", 900), "/raw/unverified", "no vectors"),
                    StoredRuns.with(StoredRuns.steady("smaller", 900), "/raw/dataset_mib", 64),
                    StoredRuns.with(
                        StoredRuns.steady("impostor", 900),
                        "/pack/files/vectors.json",
                        "0",
                        "/pack/sha256",
                        "1234567890")),
                Map.of("slow", 1.0)));
    assertThat(groups)
        .extracting(group -> group.members().stream().map(ReportedRun::name).toList())
        .containsExactly(
            List.of("fast", "slow", "wrong", "unchecked"), List.of("smaller"), List.of("impostor"));
    assertThat(groups.getLast().title()).isEqualTo("genesis-mh on 1 GiB (pack 12345678)");
    assertThat(groups.getFirst().leaders())
        .containsExactly(
            "Fastest: fast, with 200.0 Mhash/s, 100.0% ahead of slow.",
            "Most for the money: slow, with 360.0 Ghash per unit, 100.0% ahead of fast.");
  }

  @Test
  void aDoubtfulOrFailedRunIsNotRankedAndALeadersDoubtsAreNamed() throws IOException {
    List<Runs.LoadedRun> runs =
        loaded(
            StoredRuns.with(StoredRuns.steady("odd", 900), "/raw/doubtful", "it is so"),
            StoredRuns.with(StoredRuns.steady("broke", 800), "/status", "failed"),
            StoredRuns.with(
                StoredRuns.steady("hot", 200),
                "/warnings",
                List.of("too hot."),
                "/doubts",
                List.of(Doubt.Kind.THROTTLED.about("raw", "too hot."))),
            StoredRuns.steady("plain", 100));
    assertThat(Group.of(ReportedRun.of(runs, Map.of())).getFirst().leaders())
        .startsWith("Fastest: hot (throttled), with 200.0 Mhash/s, 100.0% ahead of plain.");
    try (CsvReader<NamedCsvRecord> csv =
        CsvReader.builder().ofNamedCsvRecord(new Report(runs, Map.of()).as(Report.Format.CSV))) {
      assertThat(
              csv.stream()
                  .map(
                      line ->
                          Stream.of("run", "Mhash/s", "notes", "pack", "doubts")
                              .map(line::getField)
                              .collect(Collectors.joining("|"))))
          .containsExactly(
              "hot|200.0|1 warning|genesis-mh|throttled",
              "plain|100.0||genesis-mh|",
              "odd||doubtful|genesis-mh|",
              "broke||failed|genesis-mh|");
    }
  }

  @Test
  void aLeadOfRatesWithNoIntervalIsNotCalledReal() {
    List<Runs.LoadedRun> runs =
        loaded(
            StoredRuns.with(StoredRuns.steady("a", 110), "/raw/statistics", null),
            StoredRuns.with(StoredRuns.steady("b", 100), "/raw/statistics", null));

    assertThat(Group.of(ReportedRun.of(runs, Map.of())).getFirst().leaders().getFirst())
        .endsWith("10.0% ahead of b, which is within the noise.");
  }

  @Test
  void answersDecideWhichPacksAreOneHash() {
    BiFunction<String, Map<String, String>, ObjectNode> run =
        (label, answers) ->
            StoredRuns.with(
                StoredRuns.steady(label, 1),
                "/pack/hash_id",
                label.equals("rewritten") ? "other" : "same",
                "/pack/answers",
                answers.isEmpty() ? null : answers);
    List<Runs.LoadedRun> runs =
        loaded(
            run.apply("released", Map.of()),
            run.apply("first", Map.of("x", "1")),
            run.apply("rewritten", Map.of("x", "1", "y", "2")),
            run.apply("differs at x", Map.of("x", "7")),
            run.apply("differs at y", Map.of("x", "1", "y", "7")));

    List<Group> groups = Group.of(ReportedRun.of(runs, Map.of()));

    assertThat(groups)
        .extracting(group -> group.members().stream().map(ReportedRun::name).toList())
        .containsExactly(
            List.of("first", "rewritten", "released"),
            List.of("differs at x"),
            List.of("differs at y"));
    assertThat(groups).extracting(Group::title).doesNotHaveDuplicates();
  }

  @Test
  void aPageTakesTheGivenPriceAndShowsNoRateOfAWrongRun() {
    assertThat(
            new Report(loaded(StoredRuns.steady("a", 100)), Map.of("a", 3.6))
                .as(Report.Format.HTML))
        .contains("hashes cost 10.00 at 3.60");
    assertThat(
            new Report(
                    loaded(
                        StoredRuns.with(StoredRuns.steady("a", 987.6), "/status", "wrong-results")),
                    Map.of())
                .as(Report.Format.HTML))
        .contains("gave wrong results")
        .doesNotContain("987.6", "<canvas");
  }

  @Test
  void anyLabelStaysTextInEveryFormat() throws IOException {
    Random random = new Random(5);
    List<String> pieces =
        List.of(
            "=1+1",
            "@x",
            "-",
            "</script>",
            "<!--",
            "<img src=x>",
            "|",
            "\"",
            ",",
            ";=",
            "\n",
            "\t",
            "{{title}}",
            "&amp;",
            "`",
            "é",
            "\\");
    int tags = tagsIn(report("a", Report.Format.HTML));
    for (int i = 0; i < 40; i++) {
      String label =
          random
                  .ints(1 + random.nextInt(5), 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(Collectors.joining())
              + "z";
      String shown = Text.oneLine(label);
      assertThat(tagsIn(report(label, Report.Format.HTML))).isEqualTo(tags);
      assertThat(Markdown.cells(report(label, Report.Format.MD).lines().toList().get(4)))
          .containsSubsequence(shown.strip(), "2.00", (shown + " (CPU)").strip());
      try (CsvReader<NamedCsvRecord> csv =
          CsvReader.builder().ofNamedCsvRecord(report(label, Report.Format.CSV))) {
        NamedCsvRecord first = csv.iterator().next();
        assertThat(first.getFields()).noneMatch(cell -> cell.matches("(.*;)?\\s*[=+@-].*"));
        assertThat(first.getField("run").replace("'", "")).isEqualTo(shown);
      }
    }
  }

  @Test
  void aRunThatLacksAnyOneFieldIsStillShown() {
    List<String> pointers = new ArrayList<>();
    StoredRuns.json()
        .propertyStream()
        .forEach(
            field -> {
              pointers.add("/" + field.getKey());
              field
                  .getValue()
                  .fieldNames()
                  .forEachRemaining(inner -> pointers.add("/" + field.getKey() + "/" + inner));
            });
    pointers.removeAll(
        List.of(
            "/schema",
            "/status",
            "/label",
            "/device",
            "/device/name",
            "/device/lane",
            "/device/kind",
            "/pack",
            "/pack/name",
            "/pack/sha256"));
    Map<String, String> sentenceByField =
        Map.of(
            "/gate", "Vectors: 96 of 96 passed.",
            "/sweep", "Rate against dataset size",
            "/inline", "The shortcut of recomputing the dataset reaches 0.",
            "/pack2", "The second pack, hourly, runs at");
    for (String pointer : pointers) {
      List<Runs.LoadedRun> runs = loaded(StoredRuns.with(StoredRuns.json(), pointer, null));
      Report report = new Report(runs, Map.of());
      String page = report.as(Report.Format.HTML).replaceAll("(?s)<(script|style)>.*?</\\1>", "");
      String tables = report.as(Report.Format.MD) + report.as(Report.Format.CSV);
      assertThat(page.replaceAll("(?s)<script type=.module.*", "") + tables)
          .as(pointer)
          .doesNotContain("NaN", "Infinity", "null");
      // A missing field may cost the figures of its own step, but no others.
      String headline =
          switch (pointer) {
            case "/raw", "/raw/mhash_per_s" -> "has no rate for";
            case "/raw/seconds" -> "at 2.04(doubtful) Mhash/s";
            default -> "at 2.04 Mhash/s";
          };
      assertThat(page).as(pointer).contains(headline);
      assertThat(tables.contains("| 2.04 ")).as(pointer).isEqualTo(headline.contains("2.04 "));
      sentenceByField.forEach(
          (field, sentence) ->
              assertThat(pointer.startsWith(field) || page.contains(sentence))
                  .as("without %s, the page says '%s'", pointer, sentence)
                  .isTrue());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0.3,0.1,the arithmetic",
    "0.95,0.1,the limit is the memory",
    "1.55,0.1,the probe did not find",
    "0.85,0.1,does not tell",
    "0.75,0.1,does not tell"
  })
  void theShareOfTheCeilingIsPutInWords(double fraction, double noise, String words) {
    assertThat(
            Summary.lines(
                    StoredRuns.loaded(
                            StoredRuns.with(
                                StoredRuns.json(),
                                "/ceiling/fraction",
                                fraction,
                                "/ceiling/fraction_ci95_relative",
                                noise))
                        .result())
                .get(1))
        .contains(words);
  }

  @Test
  void theSummaryDrawsTheSweepToScale() {
    Run run =
        StoredRuns.loaded(
                StoredRuns.with(
                    StoredRuns.json(),
                    "/sweep",
                    List.of(
                        Map.of("dataset_mib", 64, "mhash_per_s", 800),
                        Map.of("dataset_mib", 512, "skipped", "no room"),
                        Map.of("dataset_mib", 1024, "mhash_per_s", 100))))
            .result();
    assertThat(Summary.lines(run))
        .anyMatch(line -> line.contains("at 64 MiB it is 8.0 times as fast as at 1 GiB"))
        .endsWith(
            "     64 MiB " + "█".repeat(40) + " 800.0",
            "    512 MiB n/a",
            "   1024 MiB █████ 100.0");
  }

  private static String report(String text, Report.Format format) {
    return new Report(
            loaded(
                StoredRuns.with(
                    StoredRuns.steady(text, 2),
                    "/device/name",
                    text,
                    "/device/driver",
                    text,
                    "/warnings",
                    List.of(text),
                    "/pack/summary",
                    text),
                StoredRuns.steady("other", 1)),
            Map.of())
        .as(format);
  }

  private static int tagsIn(String page) {
    return (int) page.chars().filter(c -> c == '<').count();
  }

  private static List<Runs.LoadedRun> loaded(ObjectNode... runs) {
    return Stream.of(runs).map(StoredRuns::loaded).toList();
  }
}
