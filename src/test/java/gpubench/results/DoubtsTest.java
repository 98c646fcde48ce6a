package gpubench.results;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.report.Summary;
import gpubench.results.stored.ResultsRow;
import gpubench.stats.TimeSeries;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestRuns;
import gpubench.text.Markdown;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoubtsTest {
  @Test
  void doubtsAreSaidInPlainWords() {
    Run run = TestRuns.start(TestRuns.plan("--precision", "1"));
    assertThat(Doubts.of(run)).isEmpty();
    TimeSeries slowing = new TimeSeries(1_000_000);
    LongStream.range(0, 100).forEach(i -> slowing.add(100_000_000 + i * 200_000));
    Tuning.Candidate dropped =
        new Tuning.Candidate("shape=local", null, null, false, "wrong\nlog", null);
    run =
        TestRuns.with(
            run,
            "/raw",
            TestRuns.rate(1, 9),
            "/raw/statistics",
            slowing.statistics().orElseThrow(),
            "/ceiling",
            new Ceiling(1, 4, 1e9, 1.15, null, true, "", 1, null, null),
            "/tuning/inline",
            new Tuning("", 1, List.of(dropped)));
    assertThat(run.withDoubts(Doubts.of(run)).warnings())
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .isEqualTo("the inline kernel's candidate shape=local was dropped: wrong"),
            line -> assertThat(line).contains("drifted", "15.14% lower"),
            line -> assertThat(line).contains("no useful 95% interval"),
            line -> assertThat(line).contains("reached its cap", "1.00%"),
            line -> assertThat(line).contains("beat the measured ceiling", "in: raw."));
  }

  @Test
  void eachStepGetsItsDoubtAndAllShareOneWarning() {
    Run run =
        read(
            StoredRuns.with(
                StoredRuns.steady("a", 100),
                "/raw/doubtful",
                "it is so",
                "/sweep/0/doubtful",
                "it is so"));
    assertThat(run.doubts())
        .extracting(doubt -> doubt.kind() + " " + doubt.step())
        .containsExactly("doubtful raw", "doubtful sweep 64 MiB");
    assertThat(run.warnings())
        .containsExactly(
            "the rate is doubtful, since it is so. Do not publish: raw, sweep 64 MiB.");
  }

  @ParameterizedTest
  @CsvSource({"doubtful,(doubtful)", "unverified,(unverified)"})
  void nothingIsConcludedFromAMarkedRate(String field, String mark) {
    ObjectNode json =
        StoredRuns.with(
            StoredRuns.steady("a", 100), "/cost/price_per_hour", 2, "/sweep/0/mhash_per_s", 900);
    assertThat(String.join("\n", Summary.lines(read(json))))
        .contains("the limit is", "The cliff", "hashes cost", "pays");

    Run run =
        read(
            StoredRuns.with(
                json,
                "/raw/" + field,
                "so",
                "/sweep/0/" + field,
                "so",
                "/inline/honest_batches/" + field,
                "so"));
    assertThat(String.join("\n", Summary.lines(run)))
        .contains("100.0" + mark, "Doubts: " + field)
        .doesNotContain("the limit is", "cliff", "hashes cost", "pay");
    List<String> cells = Markdown.cells(ResultsRow.of(run, "card").line());
    assertThat(Stream.of(3, 7, 9).map(cells::get)).allMatch(cell -> cell.endsWith(mark));
  }

  @Test
  void theRowNamesWhatHeldTheCardBack() {
    Run run =
        read(
            StoredRuns.with(
                StoredRuns.steady("a", 100),
                "/telemetry",
                Map.of(
                    "throttled",
                    true,
                    "throttle_reasons",
                    List.of("power cap"),
                    "other_processes",
                    1,
                    "before",
                    Map.of("power_limit_watts", 300, "normal", Map.of("power_limit_watts", 700)))));
    assertThat(ResultsRow.of(run, "card").line()).startsWith("| card (throttled, shared) |");
    assertThat(run.warnings().getFirst())
        .endsWith("Its power limit is 300 W, where the default is 700.");
  }

  @Test
  void aRunOfTheFirstReleaseIsJudgedByItsWallClockAndCeiling() {
    assertThat(read(StoredRuns.json()).rate().orElseThrow().isTrusted()).isTrue();
    assertThat(
            Stream.of(
                StoredRuns.with(StoredRuns.json(), "/raw/wall_mhash_per_s", 0.05),
                StoredRuns.with(
                    StoredRuns.json(), "/ceiling/fraction", 18, "/ceiling/beaten", true)))
        .allMatch(json -> read(json).rate().orElseThrow().text().endsWith("(doubtful)"));
  }

  private static Run read(ObjectNode json) {
    Run run = StoredRuns.loaded(StoredRuns.with(json, "/sweep/0/ceiling/beaten", false)).result();
    return run.withDoubts(Doubts.of(run));
  }
}
