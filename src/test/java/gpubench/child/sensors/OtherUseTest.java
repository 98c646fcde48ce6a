package gpubench.child.sensors;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OtherUseTest {
  private static final Reading QUIET = card(0, 70, 600, 0);

  private final List<String> notes = new ArrayList<>();
  private int pauses;

  private static Reading card(double busy, double watts, double usedMib, Integer processes) {
    return new Reading(
        null, null, null, watts, 700.0, usedMib, null, processes, null, busy, null, null);
  }

  private double secondsWaited() {
    return pauses / 5.0;
  }

  private List<String> signs(DoubleFunction<Reading> cardAt) {
    return Monitor.watch(() -> cardAt.apply(secondsWaited()), () -> pauses++, 81_000, notes::add);
  }

  @Test
  void aQuietCardIsNotKeptWaiting() {
    assertThat(signs(_ -> QUIET)).isEmpty();
    assertThat(pauses).isZero();
    assertThat(notes).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 2, 9.5})
  void aLoadThatDiesDownIsNoEvidence(double seconds) {
    assertThat(signs(at -> at < seconds ? card(99, 400, 600, 0) : QUIET)).isEmpty();
    assertThat(secondsWaited()).isLessThanOrEqualTo(seconds + 1);
  }

  @Test
  void memoryThatWasLeftBehindIsOnlyNoted() {
    assertThat(signs(_ -> card(0, 70, 30_000, 0))).isEmpty();
    assertThat(notes).singleElement().asString().contains("30000 MiB");
  }

  @ParameterizedTest
  @CsvSource({"80,70,,it was 80% busy", "80,70,0,it was 80% busy", "0,400,0,it drew 400 W"})
  void aNeighbourThatStaysShowsThoughItsProcessIsHidden(
      double busy, double watts, Integer processes, String sign) {
    assertThat(signs(_ -> card(busy, watts, 600, processes))).containsExactly(sign);
  }

  @Test
  void aNeighbourThatWorksInBurstsShows() {
    assertThat(signs(at -> card(at % 1 < 0.5 ? 0 : 60, 70, 30_000, null)))
        .containsExactly("it was 60% busy", "30000 MiB of its memory were taken");
  }

  @Test
  void aListedProcessShortensTheWait() {
    assertThat(signs(_ -> card(100, 70, 600, 1))).isNotEmpty();
    assertThat(secondsWaited()).isEqualTo(3);
  }
}
