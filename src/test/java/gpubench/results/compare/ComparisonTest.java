package gpubench.results.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.results.Doubt;
import gpubench.results.Rate;
import gpubench.results.stored.Runs;
import gpubench.system.Sha256;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  @ParameterizedTest
  @CsvSource({
    "100,0.001,same",
    "98,0.001,same",
    "97.1,0.001,unclear",
    "96.9,0.001,slower",
    "104,0.001,faster",
    "90,0.2,unclear",
    "101,0.05,unclear",
    "50,0.2,slower"
  })
  void aChangeMustPassBothTheThresholdAndTheNoise(double rate, double noise, String verdict) {
    Comparison comparison =
        compare(
            StoredRuns.steady("base", 100),
            StoredRuns.with(
                StoredRuns.steady("new", rate), "/raw/statistics/ci95_relative", noise));
    assertThat(comparison.changes().getFirst().verdict()).isEqualTo(verdict);
    assertThat(comparison.regressions()).hasSize(verdict.equals("slower") ? 1 : 0);
  }

  @Test
  void aShortStepIsNoSurerThanTheHostIsSteady() {
    ObjectNode base =
        StoredRuns.with(
            onACard(StoredRuns.steady("base", 100)),
            "/sweep/0/mhash_per_s",
            100,
            "/sweep/0/statistics/ci95_relative",
            0.001);
    ObjectNode later = StoredRuns.with(base.deepCopy(), "/sweep/0/mhash_per_s", 90);
    assertThat(compare(base, later).regressions()).containsExactly("sweep 64 MiB -10.0%");
    StoredRuns.with(later, "/raw/statistics/p5_mhash_per_s", 70);
    assertThat(compare(base, later).regressions())
        .as("a card cannot hide behind stalls that only one run has")
        .hasSize(1);
    StoredRuns.with(base, "/raw/statistics/p5_mhash_per_s", 70);
    assertThat(compare(base, later).regressions())
        .as("the short step may have met one of the run's slow spells")
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"90,90,false", "90,0,false", "70,70,true", "70,0,true", "90,100,true"})
  void aCpusSpeedMayDifferALittleBetweenSteadyRuns(double rate, double probe, boolean slower) {
    ObjectNode later = StoredRuns.with(probed(rate, probe), "/device/kind", "cpu");
    assertThat(compare(probed(100, 100), later).regressions()).hasSize(slower ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({"1e8,true", "0.5e8,false"})
  void aShortStepIsNotSlowerIfItsOwnProbeFellAlike(double probe, boolean slower) {
    ObjectNode base =
        StoredRuns.with(
            probed(100, 100), "/sweep/0/mhash_per_s", 100, "/sweep/0/ceiling/reads_per_s", 1e8);
    ObjectNode later =
        StoredRuns.with(
            base.deepCopy(), "/sweep/0/mhash_per_s", 50, "/sweep/0/ceiling/reads_per_s", probe);
    assertThat(compare(base, later).regressions()).hasSize(slower ? 1 : 0);
  }

  @Test
  void anUnverifiedRateGivesNoVerdict() {
    Comparison comparison =
        compare(
            StoredRuns.steady("base", 100),
            StoredRuns.with(StoredRuns.steady("new", 10), "/raw/unverified", "no vectors"));
    assertThat(comparison.changes().getFirst().cells()).endsWith("unknown", "unclear");
    assertThat(comparison.regressions()).isEmpty();
    assertThat(comparison.lines())
        .anyMatch(line -> line.contains("No verdict is drawn from the new run"));
  }

  @ParameterizedTest
  @CsvSource({
    "90,90,true,machine,The machine is slower. The probe's rate changed by -10.0%",
    "90,90,false,machine,The machine is slower. The probe's rate changed by -10.0%",
    "90,100,false,kernel,The kernel is slower. The probe's rate changed by 0.0%",
    "81,90,false,both,Both the kernel and the machine are slower",
    "90,100,true,unknown,Check the device's core clock",
    "90,0,true,machine,since both runs have the same kernel",
    "90,0,false,unknown,at least one run has no ceiling",
    "100,150,false,kernel,against the probe by -33.3%"
  })
  void theCauseOfASlowerRateIsNamed(
      double rate, double probe, boolean sameSource, String cause, String sentence) {
    ObjectNode later = probed(rate, probe);
    Comparison comparison = compare(probed(100, 100), sameSource ? later : edited(later));
    assertThat(comparison.regressions()).isNotEmpty();
    assertThat(comparison.json().at("/cause/kind").asText()).isEqualTo(cause);
    assertThat(comparison.lines()).anyMatch(line -> line.contains(sentence));
  }

  @ParameterizedTest
  @CsvSource({"/ceiling/fraction,0.2", "/device/name,Older"})
  void aFasterProbeIsNotHeldAgainstAKernelThatNeedNotFollowIt(String pointer, String value) {
    ObjectNode base =
        StoredRuns.with(
            probed(100, 100), pointer, value.equals("Older") ? value : Double.valueOf(value));
    assertThat(compare(edited(base), probed(100, 150)).regressions()).isEmpty();
  }

  @Test
  void aFasterProbeIsNotHeldAgainstAnUnchangedSource() {
    assertThat(compare(probed(100, 100), probed(100, 150)).regressions()).isEmpty();
  }

  @Test
  void aCardThatSlowsDownPartWayIsSlowerAndItsMarkIsNamed() {
    ObjectNode base = StoredRuns.with(probed(1, 0), "/raw", batches(100));
    ObjectNode later =
        StoredRuns.with(
            probed(1, 0),
            "/raw",
            batches(15),
            "/doubts",
            List.of(Doubt.Kind.THROTTLED.about("raw", "it was hot")));
    assertThat(compare(base, later).cause())
        .contains("The machine is slower: the new run is marked throttled.");
    assertThat(compare(base, edited(later)).json().at("/cause/kind").asText()).isEqualTo("unknown");
  }

  /** A hundred batches, which take twice as long after that many fast ones. */
  private static Rate batches(int fast) {
    return TestRuns.ofBatches(
        1024, LongStream.range(0, 100).map(i -> (i < fast ? 100 : 200) + i % 2).toArray());
  }

  private static ObjectNode edited(ObjectNode run) {
    return StoredRuns.with(run, "/pack/sha256", "1".repeat(64));
  }

  /** A steady run with that raw rate, and a probe of that speed. A speed of 0 is no probe. */
  private static ObjectNode probed(double rate, double probe) {
    ObjectNode run = onACard(StoredRuns.steady("run", rate));
    return probe == 0
        ? StoredRuns.with(run, "/ceiling", Map.of("skipped", "it was turned off"))
        : StoredRuns.with(
            run, "/ceiling/reads_per_s", 1e8 * probe, "/ceiling/fraction_ci95_relative", 0.001);
  }

  @Test
  void aDoubtfulBaselineGivesNoVerdictAndSaysWhy() {
    Comparison comparison =
        compare(
            StoredRuns.with(StoredRuns.steady("base", 900), "/raw/doubtful", "it is so"),
            StoredRuns.steady("new", 100));
    assertThat(comparison.changes().getFirst().cells()).contains("900.0(doubtful)", "unclear");
    assertThat(comparison.regressions()).isEmpty();
    assertThat(comparison.headline()).endsWith("Doubts about the base run: doubtful.");
  }

  @Test
  void joulesAreComparedAndEveryOptionThatDiffersIsListed() {
    ObjectNode base =
        StoredRuns.with(
            StoredRuns.steady("base", 100), "/telemetry", Map.of("joules_per_mhash", 3));
    Comparison comparison =
        compare(
            base,
            StoredRuns.with(
                base.deepCopy(),
                "/telemetry/joules_per_mhash",
                2,
                "/options/cuda_arch",
                "sm_80",
                "/options/lane",
                "cuda",
                "/options/sweep",
                List.of(1)));
    assertThat(comparison.changes())
        .map(Change::cells)
        .anySatisfy(
            cells -> assertThat(cells).contains("joules per hash, µJ", "3.00", "2.00", "faster"));
    assertThat(comparison.json().get("set_up").findValuesAsText("what"))
        .containsExactlyInAnyOrder("cuda_arch", "lane asked for", "sweep");
  }

  @Test
  void oneBatchGivesNoVerdict() {
    Change raw =
        compare(
                StoredRuns.steady("base", 100),
                StoredRuns.with(StoredRuns.steady("new", 10), "/raw/statistics", null))
            .changes()
            .getFirst();
    assertThat(raw.cells()).endsWith("-90.0%", "unknown", "unclear");
  }

  @Test
  void aFewUnsteadyBatchesDoNotHideAKernelThatIsTenTimesSlower() {
    ObjectNode base =
        StoredRuns.with(probed(1, 0), "/raw", TestRuns.ofBatches(1024, 20, 21, 20, 22, 20));
    ObjectNode later =
        StoredRuns.with(probed(1, 0), "/raw", TestRuns.ofBatches(1024, 150, 160, 200, 290, 300));
    assertThat(later.at("/raw/statistics/ci95_relative").asDouble()).isGreaterThan(Math.log(20));
    assertThat(compare(base, later).regressions()).containsExactly("raw -90.6%");
  }

  @Test
  void compileTimesGuardOnlyWhenAsked() {
    Function<Integer, Runs.LoadedRun> taking =
        ms ->
            StoredRuns.loaded(
                StoredRuns.with(
                    StoredRuns.json(),
                    "/recompile/opencl/median_ms",
                    ms,
                    "/recompile/opencl/samples_ms",
                    List.of(ms - 1, ms, ms + 1)));
    assertThat(
            new Comparison(taking.apply(500), taking.apply(600), Comparison.Rules.DEFAULT)
                .regressions())
        .isEmpty();
    assertThat(
            new Comparison(taking.apply(500), taking.apply(600), new Comparison.Rules(0.03, true))
                .regressions())
        .containsExactly("opencl compile +20.0%");
    assertThat(
            new Comparison(taking.apply(600), taking.apply(500), new Comparison.Rules(0.03, true))
                .regressions())
        .isEmpty();
  }

  @Test
  void aNewKernelOrDriverIsComparedAndNamed() {
    ObjectNode later =
        StoredRuns.with(
            StoredRuns.json(),
            "/pack/sha256",
            "1".repeat(64),
            "/pack/hash_id",
            "2".repeat(64),
            "/pack/files/hash.c",
            "3".repeat(64),
            "/device/driver",
            "9.9",
            "/tuning/honest/chosen",
            "group_size=7");
    assertThat(compare(StoredRuns.json(), later).json().get("set_up").findValuesAsText("what"))
        .containsExactly("driver", "tuning of the honest kernel", "source hash.c");
  }

  @ParameterizedTest
  @CsvSource({
    "/pack/hash_id,b,different hashes",
    "/raw/dataset_mib,512,different dataset sizes",
    "/status,wrong-results,no rate to compare"
  })
  void unlikeRunsAreRefusedByName(String pointer, String value, String message) {
    ObjectNode base = StoredRuns.with(StoredRuns.steady("base", 1), "/pack/hash_id", "a");
    ObjectNode later =
        StoredRuns.with(
            base.deepCopy(),
            "/label",
            "new",
            pointer,
            value.matches("\\d+") ? Integer.valueOf(value) : value);
    assertThatThrownBy(() -> compare(base, later)).hasMessageContainingAll(message, "new.json");
  }

  @Test
  void anInterruptedRunIsComparedAsFarAsItGot() {
    Comparison comparison =
        compare(
            StoredRuns.json(),
            StoredRuns.with(
                StoredRuns.json(),
                "/status",
                "interrupted",
                "/inline",
                Map.of("skipped", "not reached")));
    assertThat(comparison.lines())
        .contains("- Only the base run has: inline.")
        .anyMatch(line -> line.contains("as far as it got"));
  }

  @Test
  void aHashKeepsItsIdWhateverItsKernels(@TempDir Path folder) throws IOException {
    Path edited =
        TestPacks.edit(
            TestPacks.copyOfTiny(folder.resolve("edited")), "hash.c", "NO_UNROLL", "UNROLL");
    assertThat(Packs.inFolder(edited).hashId())
        .isEqualTo(TestPacks.tiny().hashId())
        .isEqualTo(Sha256.hex("warpmix memory-hard 1 4 tinytiny".getBytes(UTF_8)));
    assertThat(
            Stream.concat(
                    Packs.builtIn().stream(),
                    Stream.of(TestPacks.besideTiny(folder.resolve("other"))))
                .map(Pack::hashId))
        .doesNotHaveDuplicates()
        .contains(Sha256.hex("ethash 0".getBytes(UTF_8)), Sha256.hex("kawpow 0".getBytes(UTF_8)));
  }

  private static ObjectNode onACard(ObjectNode run) {
    return StoredRuns.with(run, "/device/kind", "gpu");
  }

  private static Comparison compare(ObjectNode base, ObjectNode later) {
    return new Comparison(
        StoredRuns.loaded(base), StoredRuns.loaded(later), Comparison.Rules.DEFAULT);
  }
}
