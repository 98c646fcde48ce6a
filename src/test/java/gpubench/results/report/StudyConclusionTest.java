package gpubench.results.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Rate;
import gpubench.results.Requirement;
import gpubench.results.StudyPoint;
import gpubench.results.step.InlineResult;
import gpubench.results.step.RelativeResult.Relative;
import gpubench.results.stored.Runs;
import gpubench.stats.Ratio;
import gpubench.testing.StoredRuns;
import gpubench.text.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StudyConclusionTest {
  private final List<ObjectNode> points = new ArrayList<>();
  private List<Requirement> limits = List.of();

  /**
   * Adds a point whose ratio to the first is known to within 1%. Its own run's rate is the same for
   * all points, so that a conclusion drawn from those rates would fail.
   */
  private ObjectNode add(String pack, String hash, String values, double ratio) {
    Map<String, String> parameters = new LinkedHashMap<>();
    Stream.of(values.split(",", -1))
        .filter(each -> !each.isEmpty())
        .map(each -> each.split("=", 2))
        .forEach(pair -> parameters.put(pair[0], pair[1]));
    ObjectNode run =
        StoredRuns.with(
            StoredRuns.steady("card", 100),
            "/pack/name",
            pack,
            "/pack/title",
            pack,
            "/pack/hash_id",
            hash,
            "/options/study",
            new StudyPoint(
                "id", points.size() + 1, pack, parameters, false, Map.of(), null, "abc", limits));
    if (!points.isEmpty()) {
      Rate batches = StoredRuns.loaded(run).result().rate().orElseThrow();
      StoredRuns.with(
          run, "/relative", new Relative(1, Ratio.within(ratio, 0.01), 1, batches, batches));
    }
    points.add(run);
    return run;
  }

  private ObjectNode addParameters(String values, double ratio, double verifyMs) {
    return StoredRuns.with(
        add("h", values, values, ratio),
        "/costs/verify",
        Map.of("reference", "Java", "median_ms", verifyMs));
  }

  private static void beatWithAShortcut(ObjectNode run, double ceilingFraction) {
    Rate honest = StoredRuns.loaded(StoredRuns.steady("", 100)).result().rate().orElseThrow();
    Rate inline = StoredRuns.loaded(StoredRuns.steady("", 150)).result().rate().orElseThrow();
    StoredRuns.with(
        run,
        "/inline",
        InlineResult.Shortcut.of(inline, honest),
        "/ceiling/fraction",
        ceilingFraction);
  }

  private void require(String... texts) {
    limits = Stream.of(texts).map(text -> Requirement.of(new Setting("--require", text))).toList();
  }

  private Report report() {
    return new Report(points.stream().map(StoredRuns::loaded).toList(), Map.of());
  }

  private String conclusion() {
    return report().studyAsJson().get("conclusion").asText();
  }

  @Test
  void theConclusionCoversTheWholeGrid() {
    addParameters("a=1,b=1", 1, 1);
    addParameters("a=1,b=2", 1.001, 1);
    addParameters("a=2,b=1", 0.999, 1);
    StoredRuns.with(addParameters("a=2,b=2", 0.5, 1), "/cost", Map.of("price_per_hour", 3.6));

    assertThat(conclusion())
        .startsWith(
            "Take h (a=2, b=2). It is the slowest point, and so costs an attacker most: a hash"
                + " takes 1.998 times as long")
        .contains("10^12 hashes cost 10.00 at 3.60 an hour", "No limit was given");
    assertThat(report().studyAsMarkdown()).contains("h (b=2) on 1 GiB: the rate is highest at a=1");
  }

  @Test
  void theLimitsChooseAndEveryFormatMarksThePointsThatMeetThem() {
    require("verify_ms <= 100", "memory-mib>=1024");
    addParameters("m=1", 1, 20);
    addParameters("m=2", 0.5, 100);
    addParameters("m=3", 0.25, 101);
    add("h", "unknown", "m=4", 0.1);

    assertThat(conclusion())
        .startsWith(
            "Take h (m=2). It is the slowest point that meets verify_ms<=100 and memory_mib>=1024,")
        .contains("h (m=3) would cost the card more, but its verify_ms is 101.");
    assertThat(report().studyAsJson().get("points"))
        .map(
            point ->
                point.get("meets")
                    + " "
                    + point.get("verify_ms")
                    + " "
                    + point.at("/relative/ratio"))
        .containsExactly("true 20.0 1.0", "true 100.0 0.5", "false 101.0 0.25", "false null 0.1");
    assertThat(report().studyAsCsv()).contains(",0.25,0.247512,0.252513,true,false,false");
    assertThat(report().studyForAScreen()).anyMatch(line -> line.matches("h \\(m=3\\) .* 101 +no"));
  }

  @Test
  void ifNoPointMeetsTheLimitsTheNearestIsNamedButNotRecommended() {
    require("verify_ms<=10");
    addParameters("m=1", 1, 30);
    addParameters("m=2", 0.5, 12);

    assertThat(conclusion())
        .isEqualTo(
            "No point meets verify_ms<=10, so none is recommended. The nearest is h (m=2), but its"
                + " verify_ms is 12.");
  }

  @Test
  void amongKernelsTheFastestWinsButOnlyIfItIsClearlyFaster() {
    add("h", "same", "group_size=64", 1);
    add("h", "same", "group_size=128", 1.008);
    assertThat(conclusion())
        .startsWith("Keep h (group_size=64). No other kernel of its hash is clearly faster.")
        .contains(
            "below about 1.0% are too small to trust",
            "cannot tell h (group_size=64) from h (group_size=128)");

    add("other", "same", "", 1.2);
    assertThat(conclusion())
        .startsWith(
            "Take other. It is the fastest kernel of its hash, with 1.200 times the rate of h"
                + " (group_size=64)");
  }

  @Test
  void aHashCountsWithItsFastestKernel() {
    add("h", "1", "m=1,K=1", 1);
    add("h", "1", "m=1,K=2", 0.1);
    add("h", "2", "m=2,K=1", 0.4);
    add("h", "2", "m=2,K=2", 0.5);

    assertThat(conclusion())
        .startsWith("Take h (m=2, K=2).")
        .contains("Each hash counts with its fastest kernel");
  }

  @Test
  void amongManyEqualPointsTheLuckiestIsRarelyCalledFaster() {
    Random random = new Random(4);
    int falseWinners = 0;
    for (int study = 0; study < 20; study++) {
      points.clear();
      for (int point = 0; point < 12; point++) {
        add("h", "same", "K=" + point, Math.exp(random.nextGaussian() * 0.01 / 1.96));
      }
      falseWinners += conclusion().startsWith("Take") ? 1 : 0;
    }

    assertThat(falseWinners).isLessThanOrEqualTo(1);
  }

  @Test
  void unlikeHashesAreChosenAmongOnlyUnderALimit() {
    add("fast", "1", "", 1);
    add("slow", "2", "", 0.1);
    assertThat(conclusion())
        .startsWith("slow is the slowest hash on this card")
        .doesNotContain("Take");

    require("memory_mib<=2048");
    points.clear();
    add("fast", "1", "", 1);
    add("slow", "2", "", 0.1);
    assertThat(conclusion()).startsWith("Take slow.");
  }

  @ParameterizedTest
  @CsvSource({
    "0.9, does not need its memory",
    "0.3, cannot tell whether the hash is at fault, because"
  })
  void aWinningShortcutIsTheHeadlineAndItsPointIsNotRecommended(double fraction, String verdict) {
    addParameters("m=1", 1, 1);
    beatWithAShortcut(addParameters("m=2", 0.5, 1), fraction);

    assertThat(conclusion())
        .startsWith(
            "A shortcut beats the honest kernel of h (m=2): recomputing the dataset is 1.50 times")
        .contains(verdict, "Take h (m=1). It is the only point that has no faster shortcut.");

    beatWithAShortcut(points.getFirst(), fraction);
    assertThat(conclusion()).contains("No point is recommended").doesNotContain("Take");
  }

  @ParameterizedTest
  @ValueSource(strings = {"doubtful", "unverified"})
  void aMarkedRateIsNeverRecommended(String mark) {
    addParameters("m=1", 1, 1);
    addParameters("m=2", 0.5, 1);
    StoredRuns.with(addParameters("m=3", 0.1, 1), "/raw/" + mark, "of a test");

    assertThat(conclusion()).startsWith("Take h (m=2).").endsWith("which leaves out h (m=3).");
    assertThat(report().studyAsJson().at("/points/2/relative").isNull()).isTrue();
  }

  @Test
  void aStudyOfAnEarlierReleaseGetsAConclusionFromItsSeparateRuns() {
    JsonNode study =
        new Report(Runs.load(List.of(Path.of("src/test/resources/stored/study-1"))), Map.of())
            .studyAsJson();

    assertThat(study.at("/points/1/relative/in_turns").asBoolean(true)).isFalse();
    assertThat(study.get("conclusion").asText()).contains("Those ratios come from separate runs");
  }

  @Test
  void aSlowKernelDoesNotMakeItsHashTheSlowest() {
    add("a", "1", "K=1", 1);
    add("a", "1", "K=2", 0.1);
    add("b", "2", "", 0.5);

    assertThat(conclusion())
        .startsWith(
            "b is the slowest hash on this card: a hash takes 2.00 times as long as with a (K=1)");
  }

  @Test
  void aRoughlyMeasuredKernelHidesNoClearWinnerAndWidensNoOthersThreshold() {
    add("h", "same", "K=1", 1);
    add("h", "same", "K=2", 1.08);
    ObjectNode rough =
        StoredRuns.with(add("h", "same", "K=3", 1.1), "/relative/low", 0.9, "/relative/high", 1.3);

    assertThat(conclusion()).startsWith("Take h (K=2). It is a clearly faster kernel");

    StoredRuns.with(rough, "/relative/ratio", 0.5, "/relative/low", 0.45, "/relative/high", 0.55);
    assertThat(conclusion()).contains("below about 1.3% are too small", "every other candidate");
  }

  @Test
  void twoEquallyCostlyPointsAreCalledTied() {
    addParameters("m=1", 1, 1);
    addParameters("m=2", 0.5, 1);
    addParameters("m=3", 0.499, 1);

    assertThat(conclusion())
        .startsWith("Take h (m=3). It is tied as the slowest point")
        .contains("cannot tell h (m=3) from h (m=2)");
  }

  @Test
  void theKernelsOfOneHashMeetWhateverTheirOrder() {
    add("p", "1", "m=1", 1);
    add("q", "2", "", 2);
    add("p", "2", "m=2", 0.5);

    assertThat(conclusion()).startsWith("Take p (m=1). It is the slowest hash,");
  }

  @Test
  void aChoiceWithinOnePackClaimsNothingAboutTheOthers() {
    addParameters("m=1", 1, 1);
    addParameters("m=2", 0.5, 1);
    add("slower", "other", "", 0.1);

    assertThat(conclusion()).contains("Take h (m=2). It is the slowest point of h,");
  }
}
