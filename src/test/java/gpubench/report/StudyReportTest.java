package gpubench.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.result.Question;
import gpubench.result.StudyPoint;
import gpubench.testing.StoredRuns;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StudyReportTest {
  private static ObjectNode run(String card, String hash, double rate) {
    return StoredRuns.with(
        StoredRuns.steady(card, rate),
        "/pack/name",
        hash,
        "/pack/hash_id",
        hash,
        "/cost",
        Map.of("price_per_hour", 3.6));
  }

  private static ObjectNode point(int number, String size, double rate, boolean repeat) {
    return StoredRuns.with(
        run("card", "h", rate),
        "/pack/hash_id",
        size,
        "/options/study",
        new StudyPoint("id", number, "h", Map.of("size", size), repeat));
  }

  private static Report of(ObjectNode... runs) {
    return new Report(Stream.of(runs).map(StoredRuns::loaded).toList(), Map.of());
  }

  @Test
  void severalHashesOnSeveralCardsGetAMatrixInTheOrderGiven() {
    String markdown =
        of(run("a", "slow", 1), run("b", "slow", 2), run("a", "fast|", 100))
            .as(Report.Format.MD)
            .replaceAll(" +", " ");

    assertThat(markdown)
        .containsSubsequence(
            "| slow on 1 GiB | 1.00 Mhash/s | 2.00 Mhash/s |",
            "| fast\\| on 1 GiB | 100.0 Mhash/s | |",
            "No card has power sensors",
            "| slow on 1 GiB | 1.00e-9 | 5.00e-10 |");
    assertThat(of(run("a", "slow", 1), run("a", "fast", 100)).as(Report.Format.MD))
        .doesNotContain(Matrices.TITLE);
  }

  @Test
  void theRepeatGivesTheDriftAndIsNoPoint() {
    Report report =
        of(point(2, "64", 25, false), point(1, "16", 100, false), point(1, "16", 90, true));

    assertThat(report.studyAsMarkdown())
        .contains(
            "h (size=16) was 10.00% slower",
            "may be equal", "A hash costs 4.00 times as much there");
    assertThat(report.studyAsJson().get("points"))
        .map(point -> point.at("/parameters/size").intValue())
        .containsExactly(16, 64);
    assertThat(report.as(Report.Format.HTML))
        .contains(Stream.of(Question.values()).map(question -> question.words).toList());
  }

  @Test
  void aMarkedRateIsShownMarkedAndNothingIsDrawnFromIt() {
    Report report =
        of(
            point(1, "16", 100, false),
            StoredRuns.with(point(2, "64", 777, false), "/raw/doubtful", "of a test"));

    assertThat(report.studyAsMarkdown())
        .contains("777.0(doubtful) Mhash/s")
        .doesNotContain("times as much");
    assertThat(report.studyAsCsv() + report.studyAsJson()).doesNotContain("777");
  }
}
