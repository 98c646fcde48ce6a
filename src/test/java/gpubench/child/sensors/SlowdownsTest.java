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
import org.junit.jupiter.params.provider.ValueSource;

/** What marks a row as throttled or shared, and what must not. */
class SlowdownsTest {
  /** A healthy card under load, whose default limit is 700 W. Each test changes a few sensors. */
  private static final class Card {
    double coreMhz = 2000;
    double memoryMhz = 1000;
    double watts = 350;
    double limitWatts = 700;
    Double busyPercent = 100.0;
    boolean idle;
    int others;
    List<String> reasons = List.of();

    Reading read() {
      return new Reading(
          coreMhz,
          memoryMhz,
          60.0,
          watts,
          limitWatts,
          null,
          null,
          others,
          reasons,
          busyPercent,
          idle,
          new Reading.Normal(2000.0, 1000.0, 700.0));
    }
  }

  private interface Behaviour {
    void at(double seconds, Card card);
  }

  private static DoubleFunction<Reading> sensors(Behaviour behaviour) {
    return seconds -> {
      Card card = new Card();
      behaviour.at(seconds, card);
      return card.read();
    };
  }

  private static Telemetry step(double seconds, Behaviour behaviour) {
    return StepLogTest.summary(1, seconds, sensors(behaviour));
  }

  private static List<String> reasonIf(boolean condition, String reason) {
    return condition ? List.of(reason) : List.of();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"power cap", "temperature", "power brake", "hardware slowdown", "sync boost"})
  void aBlipIsNoEvidenceHoweverShortTheStep(String reason) {
    for (double seconds : new double[] {0.3, 0.7, 2, 600}) {
      Telemetry telemetry =
          step(
              seconds,
              (at, card) -> {
                if (at > 0.1 && at < 0.5) {
                  card.reasons = List.of(reason);
                  card.coreMhz = 900;
                  card.others = 1;
                }
              });
      assertThat(telemetry)
          .extracting("throttled", "throttledShare", "otherProcesses", "atPowerLimitShare")
          .containsExactly(false, 0.0, 0, null);
    }
  }

  @ParameterizedTest
  @CsvSource({"5,1.1,true", "5,0.7,false", "60,7,true", "60,3,false", "600,11,true"})
  void heatCountsOnceItIsASustainedPartOfTheStep(double seconds, double hot, boolean marked) {
    Telemetry telemetry =
        step(seconds, (at, card) -> card.reasons = reasonIf(at > seconds - hot, "temperature"));
    assertThat(telemetry.throttleReasons()).isEqualTo(reasonIf(marked, "temperature"));
  }

  @Test
  void aVeryShortRunIsMarkedIfEveryReadingShowsTheCause() {
    assertThat(step(0.3, (_, card) -> card.reasons = List.of("temperature")).throttled()).isTrue();
  }

  @Test
  void aVeryShortStepIsMarkedByAConditionThatBeganLongBeforeIt() {
    Card card = new Card();
    card.reasons = List.of("temperature");
    card.others = 2;
    Spells spells = new Spells();
    spells.add(-1, new Card().read());
    spells.add(0, card.read());
    spells.add(2, card.read());
    StepLog log = new StepLog("test", card.read(), spells);
    log.begin(2.1, card.read());
    log.end(2.2, card.read());
    assertThat(log.summary(0))
        .extracting("throttleReasons", "otherProcesses")
        .containsExactly(List.of("temperature"), 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"steady flag", "flickering flag", "no flags", "highest clocks set"})
  void aWholeRunAtTheDefaultLimitIsAsDesigned(String driver) {
    Telemetry telemetry =
        step(
            60,
            (at, card) -> {
              card.coreMhz = 1200;
              card.watts = driver.equals("no flags") ? 690 : 620;
              card.reasons =
                  switch (driver) {
                    case "steady flag" -> List.of("power cap");
                    case "flickering flag" -> reasonIf(at % 1 < 0.5, "power cap");
                    case "highest clocks set" -> List.of("clocks set by the owner", "power cap");
                    default -> null;
                  };
            });
    assertThat(telemetry.throttleReasons()).isEmpty();
    assertThat(telemetry.throttled()).isNotEqualTo(true);
    assertThat(telemetry.harmlessLimit().orElseThrow())
        .contains("its default limit, at which a card is designed to run");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLimitThatIsLoweredDuringTheStepIsNamed(boolean driverGivesReasons) {
    Telemetry telemetry =
        step(
            60,
            (at, card) -> {
              card.limitWatts = at < 30 ? 700 : 350;
              card.coreMhz = at < 30 ? 2000 : 1100;
              card.reasons = driverGivesReasons ? reasonIf(at >= 30, "power cap") : null;
            });
    assertThat(telemetry.throttleReasons()).containsExactly("power cap");
    assertThat(telemetry.limitThatSlowedIt())
        .contains("Its power limit is 350 W, where the default is 700.");
    assertThat(telemetry.harmlessLimit()).isEmpty();
  }

  @Test
  void aLoweredLimitThatIsNeverReachedIsStatedAndNotBlamed() {
    Telemetry telemetry =
        step(
            10,
            (_, card) -> {
              card.limitWatts = 600;
              card.reasons = List.of("temperature");
            });
    assertThat(telemetry.throttleReasons()).containsExactly("temperature");
    assertThat(telemetry.limitThatSlowedIt()).isEmpty();
    assertThat(telemetry.harmlessLimit().orElseThrow()).startsWith("Its power limit is 600 W");
  }

  @ParameterizedTest
  @CsvSource({
    "power cap;temperature,temperature",
    "hardware slowdown;power brake,power brake",
    "hardware slowdown,hardware slowdown",
    "clocks set by the owner,clocks set by the owner"
  })
  void onlyTheTrueCauseIsNamed(String reported, String cause) {
    Telemetry telemetry =
        step(
            10,
            (_, card) -> {
              card.coreMhz = 900;
              card.reasons = List.of(reported.split(";", -1));
            });
    assertThat(telemetry.throttleReasons()).containsExactly(cause);
  }

  @Test
  void clocksThatAreSetToTheirHighestHoldNothingBack() {
    assertThat(step(10, (_, card) -> card.reasons = List.of("clocks set by the owner")).throttled())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0,2.5,false", "0,4.5,true", "3,5,true"})
  void lowClocksCountUnlessTheyAreOnlyRisingAtTheStart(double from, double to, boolean marked) {
    Telemetry telemetry =
        step(
            5,
            (at, card) -> {
              if (at >= from && at <= to) {
                card.coreMhz = 600;
                card.memoryMhz = 400;
              }
            });
    assertThat(telemetry.throttleReasons())
        .isEqualTo(marked ? List.of("low core clock", "low memory clock") : List.of());
  }

  @Test
  void idleSamplesAreNoEvidenceWhicheverSensorShowsThem() {
    for (Double busyPercent : Stream.of(0.0, null).toList()) {
      Telemetry telemetry =
          step(
              20,
              (at, card) -> {
                if (at > 5) {
                  card.busyPercent = busyPercent;
                  card.idle = busyPercent == null;
                  card.coreMhz = 300;
                  card.reasons = reasonIf(at > 15, "temperature");
                }
              });
      assertThat(telemetry.throttled()).isFalse();
    }
  }

  @Test
  void aNeighbourThatArrivesAndStaysIsCounted() {
    assertThat(step(10, (at, card) -> card.others = at > 7 ? 1 : 0).otherProcesses()).isEqualTo(1);
  }
}
