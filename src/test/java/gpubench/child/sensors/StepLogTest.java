package gpubench.child.sensors;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.Reading;
import gpubench.results.Telemetry;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepLogTest {
  private static final Reading.Normal NORMAL = new Reading.Normal(2000.0, 1000.0, 700.0);

  private static Reading power(double watts, Double joules, List<String> reasons) {
    return new Reading(
        null, null, null, watts, 700.0, null, joules, null, reasons, null, null, null);
  }

  private static Reading working(double coreMhz, double memoryMhz, double celsius, double busy) {
    return new Reading(
        coreMhz, memoryMhz, celsius, null, null, null, null, null, null, busy, null, NORMAL);
  }

  /** Returns the summary of a thousand million hashes in stretches that start every 100 s. */
  static Telemetry summary(int stretches, double seconds, DoubleFunction<Reading> card) {
    StepLog log = new StepLog("test", card.apply(0), new Spells());
    for (int start = 0; start < 100 * stretches; start += 100) {
      log.begin(start, card.apply(start));
      for (int tick = 1; tick < 5 * seconds; tick++) {
        log.add(start + tick / 5.0, card.apply(start + tick / 5.0));
      }
      log.end(start + seconds, card.apply(start + seconds));
    }
    return log.summary(1_000_000_000);
  }

  @Test
  void energyComesFromTheCounterAndTheLogStaysBounded() {
    Telemetry telemetry =
        summary(1, 1000, at -> power(290, 300 * at, at < 250 ? List.of("temperature") : List.of()));
    assertThat(telemetry)
        .extracting("meanWatts", "joulesPerMhash", "energyFrom", "contradiction", "throttled")
        .containsExactly(300.0, 300.0, "energy counter", null, true);
    assertThat(telemetry.throttledShare()).isBetween(0.249, 0.251);
    assertThat(telemetry.series()).hasSizeBetween(128, 256);
  }

  @Test
  void aStepThatTakesTurnsIsChargedOnlyItsOwn() {
    assertThat(summary(5, 1, at -> power(300, 300 * at, null)))
        .extracting("meanWatts", "joulesPerMhash")
        .containsExactly(300.0, 1.5);
  }

  @Test
  void aShortStepHasNoWattsAndTheFirstSecondsSamplesDoNotCount() {
    assertThat(summary(1, 2.9, at -> power(200, 200 * at, null)))
        .extracting("meanWatts", "joulesPerMhash", "energyFrom")
        .containsOnlyNulls();
    assertThat(summary(1, 4, at -> power(at < 1 ? 70 : 200, null, null)))
        .extracting("meanWatts", "energyFrom", "throttled")
        .containsExactly(200.0, "power samples", null);
  }

  @ParameterizedTest
  @CsvSource({
    "350,200,counter gives 200 W",
    "350,0,counter gives 0 W",
    "350,600,counter gives 600 W",
    "900,900,a limit of 700 W"
  })
  void powerReadingsThatContradictEachOtherAreNamed(double sampled, double counted, String words) {
    Telemetry telemetry = summary(1, 5, at -> power(sampled, 1 + counted * at, List.of()));
    assertThat(telemetry.meanWatts()).isEqualTo(sampled);
    assertThat(telemetry.contradiction()).contains(words);
  }

  @ParameterizedTest
  @CsvSource({"1700,970,", "1000,1000,low core clock", "2000,800,low memory clock"})
  void lowClocksAreThrottlingEvenWhereTheDriverGivesNoReason(
      double core, double memory, String reason) {
    Telemetry telemetry = summary(1, 5, _ -> working(core, memory, 60, 100));
    assertThat(telemetry.throttleReasons()).isEqualTo(Stream.ofNullable(reason).toList());
    assertThat(telemetry.unknown()).containsExactly("power", "throttle reasons", "other processes");
  }

  @Test
  void aCardThatReadsAsIdleWhileItHashesIsAContradiction() {
    assertThat(summary(1, 5, _ -> working(300, 1000, 30, 0)).contradiction()).contains("idle");
  }

  @ParameterizedTest
  @CsvSource({"10,false", "30,false", "40,false", "46,true"})
  void theTemperatureHasSettledOnlyOnceItHasStoppedRising(double seconds, boolean settled) {
    assertThat(
            summary(1, seconds, at -> working(2000, 1000, 45 + 1.3 * Math.min(30, at), 100))
                .hasSettled())
        .isEqualTo(settled);
  }
}
