package gpubench.results.health;

import static gpubench.results.health.Check.Result.FAIL;
import static gpubench.results.health.Check.Result.PASS;
import static gpubench.results.health.Check.Result.UNKNOWN;
import static gpubench.results.health.Check.Result.WARN;
import static gpubench.testing.TestRuns.CARD;
import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.results.health.DriverRecords.Ecc;
import gpubench.results.health.DriverRecords.Repairs;
import gpubench.testing.TestDevices;
import gpubench.testing.TestRuns;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthRulesTest {
  private static final DeviceInfo CPU =
      TestDevices.info(Lane.Name.OPENCL, 0, "Host", DeviceInfo.Kind.CPU);

  @ParameterizedTest
  @CsvSource({
    "660, 1000, 4096, false, PASS",
    "950, 1000, 4096, false, PASS",
    "590, 1000, 4096, false, WARN",
    "590, 1000, 1, false, WARN",
    "900, 1000, 1, false, UNKNOWN",
    "1200, 1000, 4096, false, UNKNOWN",
    "900, 1000, 4096, true, UNKNOWN",
    "900, , 4096, false, UNKNOWN"
  })
  void bandwidthPassesOnlyAgainstAPeakThatItCanBeComparedWith(
      double gbPerS, Double peak, int tableMib, boolean doubtfulTimer, Check.Result expected) {
    DeviceInfo card = TestDevices.with(CARD, "cache_kib", 50 << 10);
    Check check = HealthRules.bandwidth(new Bandwidth(gbPerS, peak, tableMib), card, doubtfulTimer);
    assertThat(check.result()).isEqualTo(expected);
  }

  @Test
  void aCardWhoseMemoryIsTakenIsDegradedButACpuIsNot() {
    MemoryFindings half = new MemoryFindings(512, 1024, 2, 0, List.of());
    assertThat(HealthRules.memory(half, CARD).result()).isEqualTo(WARN);
    assertThat(HealthRules.memory(half, CPU).result()).isEqualTo(PASS);
    assertThat(HealthRules.memory(new MemoryFindings(720, 1024, 2, 0, List.of()), CARD).result())
        .isEqualTo(PASS);
  }

  @ParameterizedTest
  @CsvSource({
    "4, 16, 4, 16, 16, 10, PASS",
    "4, 8, 4, 8, 16, 10, PASS",
    "4, 4, 4, 4, 4, 5, PASS",
    "4, 4, 4, 4, 16, 5, WARN",
    "3, 1, 3, 1, 1, 0.8, WARN",
    "1, 16, 4, 16, 16, 3, WARN",
    "4, 8, 4, 16, 16, 10, WARN",
    "4, 1, 4, 1, 1, 100, UNKNOWN"
  })
  void aLinkIsJudgedByWhatItsCardAndSlotAllow(
      int generation,
      int lanes,
      int possibleGeneration,
      int possibleLanes,
      int cardLanes,
      double gbPerS,
      Check.Result expected) {
    var link = new Transfer.Link(generation, lanes, possibleGeneration, possibleLanes, cardLanes);
    assertThat(HealthRules.link(new Transfer(gbPerS, gbPerS, true, link)).result())
        .isEqualTo(expected);
  }

  @Test
  void onlyACardsCopiesCanBeTooSlow() {
    Transfer slowBack = new Transfer(9, 0.8, true, null);
    assertThat(HealthRules.transfer(slowBack, CARD).result()).isEqualTo(WARN);
    assertThat(HealthRules.transfer(slowBack, CPU).result()).isEqualTo(PASS);
    assertThat(HealthRules.transfer(new Transfer(9, 9, true, null), CARD).result()).isEqualTo(PASS);
  }

  @Test
  void oldRepairsAndCorrectedErrorsAreNamedButDoNotCountAgainstACard() {
    var old =
        new DriverRecords(
            new Ecc(7, 0, 2L), new Repairs(3, false, false), new Repairs(2, true, false));
    assertThat(HealthRules.records(old, old))
        .allMatch(check -> check.result() == PASS)
        .extracting(Check::detail)
        .satisfiesExactly(
            ecc -> assertThat(ecc).contains("corrected 7 before", "2 could not be corrected"),
            pages -> assertThat(pages).contains("3 memory pages"),
            rows -> assertThat(rows).contains("2 memory rows", "next reset"));
  }

  @Test
  void aDriverThatStopsAnsweringKeepsItsProblemsAndLosesItsPasses() {
    var before =
        new DriverRecords(
            new Ecc(0, 0, null), new Repairs(1, true, false), new Repairs(8, false, true));
    assertThat(HealthRules.records(before, DriverRecords.NONE))
        .extracting(Check::result)
        .containsExactly(UNKNOWN, WARN, FAIL);
  }

  @Test
  void aRateMustFallByATenthInALongLoad() {
    assertThat(steadyRate(100, 0.01).result()).isEqualTo(PASS);
    assertThat(steadyRate(100, 0.08).result()).isEqualTo(PASS);
    assertThat(steadyRate(100, 0.5).result()).isEqualTo(WARN);
    assertThat(steadyRate(10, 0.5).result()).isEqualTo(UNKNOWN);
  }

  @Test
  void withoutSensorsOnlyTheHashesAndTheRateCanPass() {
    assertThat(HealthRules.load(TestRuns.rate(64, 1)))
        .extracting(Check::result)
        .containsExactly(PASS, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);
    assertThat(HealthRules.otherUsers(List.of(), null).result()).isEqualTo(UNKNOWN);
  }

  @Test
  void anUnfinishedCheckHasAVerdictOnlyIfItFoundAFault() {
    Check warning = Check.Name.CLOCKS.warns("Slow.");
    Check fault = Check.Name.MEMORY.fails("Wrong.");
    assertThat(Health.Verdict.of(List.of(warning), false)).isEmpty();
    assertThat(Health.Verdict.of(List.of(warning), true)).contains(Health.Verdict.DEGRADED);
    assertThat(Health.Verdict.of(List.of(warning, fault), false)).contains(Health.Verdict.FAULTY);
  }

  /** Judges a load whose batches grow longer by that share from the first to the last. */
  private static Check steadyRate(int batches, double growth) {
    long[] millis =
        LongStream.range(0, batches)
            .map(i -> Math.round(1000 * (1 + growth * i / batches)))
            .toArray();
    return HealthRules.load(TestRuns.ofBatches(64, millis)).get(1);
  }
}
