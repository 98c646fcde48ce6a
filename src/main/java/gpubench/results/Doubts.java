package gpubench.results;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the doubts that follow from a run's figures. */
public final class Doubts {
  private final List<Description.TimedRate> rates;
  private final List<Doubt> found;

  private Doubts(Description description) {
    rates = description.all(Description.TimedRate.class);
    found = new ArrayList<>(description.all(Doubt.class));
  }

  /** Returns the doubts that the steps declare, followed by those that any rate may get. */
  public static List<Doubt> of(Run run) {
    Doubts doubts = new Doubts(Description.of(run));
    doubts.examineChecks(run);
    doubts.examineClocks();
    doubts.examineSensors();
    return List.copyOf(doubts.found);
  }

  private void examineChecks(Run run) {
    add(
        Doubt.Kind.DOUBTFUL,
        rate -> rate.caveats().doubtful(),
        "the rate is doubtful, since %2$s. Do not publish: %1$s.");
    add(
        Doubt.Kind.UNVERIFIED,
        rate -> rate.checks().checkedHashes() > 0 ? rate.caveats().unverified() : null,
        "the rate is unverified in: %s. The reason is that %s.");
    add(Doubt.Kind.UNVERIFIED, Doubts::adviceIfUnchecked, "no hash could be checked in: %s. %s");
    String caveat = run.rate().map(rate -> rate.caveats().caveat()).orElse(null);
    if (caveat != null) {
      found.add(Doubt.Kind.RESIZED.about(MainRate.NAME, "the raw run: " + caveat + "."));
    }
    add(
        Doubt.Kind.UNDERFILLED,
        rate -> rate.caveats().partlyIdle(),
        "part of the device was idle in: %s. Those rates may be too low, since %s.");
    addWhere(
        Doubt.Kind.CEILING,
        rate -> rate.probed().orElse(null),
        ceiling -> ceiling.beaten() && ceiling.contradiction().isEmpty(),
        "the pack beat the measured ceiling by more than noise in: %s. Either its reads are not"
            + " all random, or the probe did not find the memory's limit.");
  }

  private static @Nullable String adviceIfUnchecked(Rate rate) {
    String why = rate.caveats().unverified();
    if (why == null || rate.checks().checkedHashes() != 0) {
      return null;
    }
    return switch (why) {
      case Rate.NO_REFERENCE -> "Give the pack vectors at those sizes, or a reference.";
      case Rate.REFERENCE_DOES_NOT_RUN ->
          "Make the pack's reference run on this machine; 'gpubench pack check' says why it does"
              + " not.";
      default -> "The reason is that " + why + ".";
    };
  }

  private void examineClocks() {
    addWhere(
        Doubt.Kind.PAUSED,
        rate -> rate.caveats().leftOut(),
        launches -> launches.paused() > 0,
        "the process was paused during: %s. The launches that overlap the pause are left out.");
    addWhere(
        Doubt.Kind.TIMER,
        rate -> rate.caveats().leftOut(),
        launches -> launches.impossible() > 0,
        "the device's event timer gave times that the wall clock rules out in: %s. Those launches"
            + " are left out.");
  }

  private void examineSensors() {
    Set<String> causes = new LinkedHashSet<>();
    List<String> loweredLimits = new ArrayList<>();
    for (Description.TimedRate timed : rates) {
      Telemetry sensors = timed.rate().telemetry();
      if (sensors != null && isThrottled(sensors)) {
        causes.addAll(sensors.throttleReasons());
        sensors.limitThatSlowedIt().ifPresent(loweredLimits::add);
      }
    }
    add(
        Doubt.Kind.THROTTLED,
        rate -> isThrottled(rate.telemetry()) ? String.join(", ", causes) : null,
        "the card was throttled (%2$s) during: %1$s. These rates are probably lower than this"
            + " model's normal rates."
            + (loweredLimits.isEmpty() ? "" : " " + loweredLimits.getFirst()));
    addWhere(
        Doubt.Kind.SHARED,
        rate -> rate.telemetry() == null ? null : rate.telemetry().otherProcesses(),
        otherProcesses -> otherProcesses > 0,
        "the card was shared with another process during: %s. Those rates may be too low, and the"
            + " energy too high.");
    add(
        Doubt.Kind.SENSORS,
        rate -> rate.telemetry() == null ? null : rate.telemetry().contradiction(),
        "the sensors contradict each other: %2$s. Do not rely on the watts of: %1$s.");
  }

  private static boolean isThrottled(@Nullable Telemetry sensors) {
    return sensors != null && Boolean.TRUE.equals(sensors.throttled());
  }

  private void add(Doubt.Kind kind, Function<Rate, @Nullable String> reason, String format) {
    addWhere(kind, reason, _ -> true, format);
  }

  /**
   * Adds a doubt for each rate whose evidence exists and passes the test. These doubts share one
   * message, whose format takes the list of the affected steps and the first step's evidence.
   */
  private <T> void addWhere(
      Doubt.Kind kind, Function<Rate, @Nullable T> evidenceOf, Predicate<T> test, String format) {
    SequencedMap<String, T> byStep = new LinkedHashMap<>();
    for (Description.TimedRate timed : rates) {
      T evidence = evidenceOf.apply(timed.rate());
      if (evidence != null && test.test(evidence)) {
        byStep.put(timed.step(), evidence);
      }
    }
    if (!byStep.isEmpty()) {
      String steps = String.join(", ", byStep.keySet());
      String message = format.formatted(steps, byStep.firstEntry().getValue());
      byStep.keySet().forEach(step -> found.add(kind.about(step, message)));
    }
  }
}
