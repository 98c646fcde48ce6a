package gpubench.results.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Answer.Question;
import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.testing.StoredRuns;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        new StudyPoint(
            "id", number, "h", Map.of("size", size), repeat, Map.of(), null, "abc", List.of()));
  }

  private static Report of(ObjectNode... runs) {
    return new Report(Stream.of(runs).map(StoredRuns::loaded).toList(), Map.of());
  }

  /** Returns a point of a second study, with the values at those pointers replaced. */
  private static ObjectNode later(String size, double rate, Object... pointersAndValues) {
    ObjectNode run =
        StoredRuns.with(
            point(1, size, rate, false), "/options/study/id", "later", "/started", "2031");
    return StoredRuns.with(run, pointersAndValues);
  }

  private static List<String> curveSentences(ObjectNode... runs) {
    return of(runs)
        .studyAsMarkdown()
        .lines()
        .filter(line -> line.matches("- .*(rate is hi|rate differs).*"))
        .toList();
  }

  @Test
  void everyFormatSaysWhatWasSetAndAtWhichSize() {
    Report report =
        of(
            later(
                "16",
                100,
                "/options/study/set/passes",
                "1",
                "/pack/title",
                "h (0123abcd) (passes=1) (resized)"),
            point(2, "64", 25, false));
    String title = "h (0123abcd) (size=16, passes=1) (resized) on 1 GiB";

    assertThat(report.studyAsMarkdown()).contains("| " + title + " |");
    assertThat(report.as(Report.Format.MD)).contains("## " + title);
    assertThat(report.as(Report.Format.CSV)).contains(title);
    assertThat(report.as(Report.Format.HTML)).contains("runs " + title.replace("=", "&#x3D;"));
    assertThat(report.studyAsCsv())
        .contains(",folder,title,set.passes,dataset_mib,own_memory_bytes", title + "\",1,1024,");
    assertThat(report.studyAsJson().at("/points/0").toString())
        .contains(title, "\"set\":{\"passes\":1}", "\"dataset_mib\":1024");
  }

  @ParameterizedTest
  @CsvSource({
    "/options/study/set/passes, 64, passes=64",
    "/options/study/parameters/passes, 64, passes=64",
    "/options/study/pack_sha256, def, pack def",
    "/options/study/dataset_mib, 1024, on 1 GiB",
    "/options/tune, group_size=8, tuning group_size=8",
    "/options/shape, local, shape local",
    "/options/launch_ms, 5, launch ms 5",
    "/device/lane, cuda, lane cuda",
    "/device/driver, 9.9, driver 9.9",
    "/label, other, other"
  })
  void pointsThatDifferInMoreThanTheAxisLieOnSeparateCurves(
      String pointer, String value, String named) {
    List<String> sentences =
        curveSentences(
            point(1, "16", 100, false),
            point(2, "64", 50, false),
            later("16", 3, pointer, value),
            later("64", 1, pointer, value));

    assertThat(sentences)
        .satisfiesExactly(
            first -> assertThat(first).contains("costs 2.00 times"),
            second -> assertThat(second).contains("costs 3.00 times", named));
    assertThat(curveSentences(point(1, "16", 100, false), later("64", 1, pointer, value)))
        .isEmpty();
  }

  @Test
  void theTableSaysWhenAPacksKernelHasChangedBetweenItsPoints() {
    String changed = "The kernel or the manifest of pack h has changed between these points";
    ObjectNode first = point(1, "16", 100, false);
    ObjectNode withoutDigest = later("64", 1, "/pack/files/other.h", "0");
    withoutDigest.withObject("/options/study").remove("pack_sha256");

    assertThat(of(first, later("64", 1)).studyAsMarkdown()).doesNotContain(changed);
    assertThat(of(first, withoutDigest).studyAsMarkdown()).contains(changed);
    assertThat(of(first, later("64", 1, "/options/study/pack_sha256", "def")).studyAsMarkdown())
        .contains(changed, "pack abc", "pack def");
  }

  @Test
  void aRankingSaysWhichRunsHadAnotherKernel() {
    ObjectNode other = StoredRuns.with(run("new", "h", 90), "/pack/files/hash.c", "0");

    assertThat(of(run("a", "h", 100), run("b", "h", 95)).as(Report.Format.MD))
        .doesNotContain("sources differ");
    assertThat(of(run("a", "h", 100), run("b", "h", 95), other).as(Report.Format.MD))
        .contains("sources differ: a, b against new.");
  }

  @Test
  void likeStudiesShareACurveWithTheLatestRateAtEachValue() {
    assertThat(
            curveSentences(point(1, "16", 900, false), point(2, "64", 50, false), later("16", 100)))
        .singleElement()
        .asString()
        .contains("highest at size=16", "costs 2.00 times");
  }

  @Test
  void earlyStudiesAreNamedByTheirPacksTitlesAndKeptApart() {
    ObjectNode[] runs = {
      point(1, "16", 100, false), point(2, "64", 50, false), later("16", 3), later("64", 1)
    };
    for (int i = 0; i < runs.length; i++) {
      runs[i].withObject("/options/study").remove(List.of("set", "pack_sha256"));
      StoredRuns.with(runs[i], "/pack/title", i < 2 ? "h" : "h (seed=a, b, size=1)");
    }

    assertThat(curveSentences(runs))
        .satisfiesExactly(
            first -> assertThat(first).contains("costs 2.00 times"),
            second -> assertThat(second).contains("h (seed=a, b) on 1 GiB", "costs 3.00 times"));
  }

  @Test
  void noValueIsCalledFastestWithinTheNoiseOrTheDrift() {
    ObjectNode first = point(1, "16", 100, false);

    assertThat(curveSentences(first, point(2, "64", 99.9, false)).getFirst())
        .contains("cannot tell");
    assertThat(
            curveSentences(first, point(2, "64", 90, false), point(1, "16", 80, true)).getFirst())
        .contains("cannot tell");
    assertThat(
            curveSentences(first, point(2, "32", 99.9, false), point(3, "64", 50, false))
                .getFirst())
        .contains("highest at size=16")
        .endsWith("The rate at 32 cannot be told from the highest.");
  }

  @Test
  void aStudyThatWentOnWithAnotherDriverSaysSoAndHasNoDrift() {
    String markdown =
        of(
                point(1, "16", 100, false),
                StoredRuns.with(point(2, "64", 50, false), "/device/driver", "9.9"),
                StoredRuns.with(point(1, "16", 80, true), "/device/driver", "9.9"))
            .studyAsMarkdown();

    assertThat(markdown).contains("| driver 9.9", "The drift is unknown").doesNotContain("highest");
  }

  @Test
  void aPointThatNeverStartedIsGivenNoSize() {
    ObjectNode refused =
        StoredRuns.with(
            point(2, "16", 1, false),
            "/options/study/parameters/size",
            "7",
            "/status",
            "failed",
            "/raw",
            null);
    List<Runs.LoadedRun> runs =
        List.of(
            StoredRuns.loaded(point(1, "16", 100, false)),
            new Runs.LoadedRun("", StoredRuns.loaded(refused).result()));

    assertThat(new Report(runs, Map.of()).as(Report.Format.HTML).replace("&#x3D;", "="))
        .contains("h (size=7)", "h (size=16) on 1 GiB")
        .doesNotContain("h (size=7) on");
    for (Report.Format format : Report.Format.values()) {
      assertThat(new Report(runs, Map.of()).as(format)).doesNotContain("(size=7) on");
    }
  }

  @Test
  void aMatrixKeepsPinnedTuningsApart() {
    ObjectNode pinned = StoredRuns.with(run("b", "h", 2), "/options/tune", "group_size=8");

    assertThat(
            of(run("a", "h", 1), pinned, run("a", "g", 3))
                .as(Report.Format.MD)
                .replaceAll(" +", " "))
        .contains(
            "| h on 1 GiB, tuning auto | 1.00 Mhash/s | |",
            "| h on 1 GiB, tuning group_size=8 | | 2.00 Mhash/s |");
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
        .doesNotContain(StudyTables.MATRICES);
  }

  @Test
  void theRepeatGivesTheDriftAndIsNoPoint() {
    Report report =
        of(point(2, "64", 25, false), point(1, "16", 100, false), point(1, "16", 90, true));

    assertThat(report.studyAsMarkdown())
        .contains(
            "h (size=16) on 1 GiB was 10.00% slower",
            "may be equal", "A hash costs 4.00 times as much there");
    assertThat(report.studyAsJson().get("points"))
        .map(point -> point.at("/parameters/size").intValue())
        .containsExactly(16, 64);
    assertThat(report.studyAsJson().get("drift"))
        .singleElement()
        .satisfies(
            drift -> assertThat(drift.get("change").doubleValue()).isCloseTo(-0.1, within(1e-9)),
            drift -> assertThat(drift.get("beyond_noise").booleanValue()).isTrue());
    assertThat(report.studyAsCsv()).hasLineCount(3).doesNotContain(",90,");
    // The repeat's rate is in neither the table of points nor the curve, but only in the details.
    String page = report.as(Report.Format.HTML);
    String answers = page.substring(page.indexOf("<body>"), page.indexOf("In detail:"));
    assertThat(answers)
        .containsSubsequence(
            "Conclusion",
            "Take h (size&#x3D;64)",
            Question.COMPARISON.words,
            "was 10.00% slower",
            ">100.0 Mhash/s<",
            ">25.0 Mhash/s<",
            Question.PARAMETERS.words,
            "costs 4.00 times")
        .doesNotContain("90.0", Question.PROGRAMS.words, Question.MEMORY.words, ">watts<", "n/a");
    assertThat(page).contains("\"x\":[16,64],\"y\":[1E+2,25]", "card, again");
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
