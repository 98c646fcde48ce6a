package gpubench.results;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds the doubts that follow from a run's figures. */
public final class Doubts {
  private final Description description;

  private Doubts(Run run) {
    description = new Description(run);
  }

  public static List<Doubt> of(Run run) {
    Doubts doubts = new Doubts(run);
    doubts.addThoseOfTheChecks(run);
    doubts.addThoseOfTheClocks();
    doubts.addThoseOfTheSensors();
    return List.copyOf(doubts.description.doubts);
  }

  private void addThoseOfTheChecks(Run run) {
    add(
        Doubt.Kind.DOUBTFUL,
        rate -> Optional.ofNullable(rate.caveats().doubtful()),
        (steps, why) -> "the rate is doubtful, since " + why + ". Do not publish: " + steps + ".");
    add(
        Doubt.Kind.UNVERIFIED,
        rate ->
            rate.checks().checkedHashes() > 0
                ? Optional.ofNullable(rate.caveats().unverified())
                : Optional.empty(),
        (steps, why) ->
            "the rate is unverified in: " + steps + ". The reason is that " + why + ".");
    add(
        Doubt.Kind.UNVERIFIED,
        rate ->
            rate.checks().checkedHashes() == 0
                ? Optional.ofNullable(rate.caveats().unverified())
                : Optional.empty(),
        (steps, why) ->
            "no hash could be checked in: "
                + steps
                + switch (why) {
                  case Rate.NO_REFERENCE ->
                      ". Give the pack vectors at those sizes, or a reference.";
                  case Rate.REFERENCE_DOES_NOT_RUN ->
                      ". Make the pack's reference run on this machine; 'gpubench pack check' says"
                          + " why it does not.";
                  default -> ". The reason is that " + why + ".";
                });
    run.rate()
        .map(rate -> rate.caveats().caveat())
        .ifPresent(
            caveat ->
                description.doubts.add(
                    Doubt.Kind.RESIZED.about(MainRate.NAME, "the raw run: " + caveat + ".")));
    add(
        Doubt.Kind.UNDERFILLED,
        rate -> Optional.ofNullable(rate.caveats().partlyIdle()),
        (steps, why) ->
            "part of the device was idle in: "
                + steps
                + ". Those rates may be too low, since "
                + why
                + ".");
    add(
        Doubt.Kind.CEILING,
        rate ->
            rate.probed().filter(ceiling -> ceiling.beaten() && ceiling.contradiction().isEmpty()),
        (steps, _) ->
            "the pack beat the measured ceiling by more than noise in: "
                + steps
                + ". Either its reads are not all random, or the probe did not find the memory's"
                + " limit.");
  }

  private void addThoseOfTheClocks() {
    add(
        Doubt.Kind.PAUSED,
        rate -> Optional.ofNullable(rate.caveats().leftOut()).filter(left -> left.paused() > 0),
        (steps, _) ->
            "the process was paused during: "
                + steps
                + ". The launches that the pause took in are left out.");
    add(
        Doubt.Kind.TIMER,
        rate -> Optional.ofNullable(rate.caveats().leftOut()).filter(left -> left.impossible() > 0),
        (steps, _) ->
            "the device's event timer gave times that the wall clock rules out in: "
                + steps
                + ". Those launches are left out.");
  }

  private void addThoseOfTheSensors() {
    List<Telemetry> throttledSteps =
        description.rates.values().stream().flatMap(rate -> throttling(rate).stream()).toList();
    String causes =
        throttledSteps.stream()
            .flatMap(step -> step.throttleReasons().stream())
            .distinct()
            .collect(Collectors.joining(", "));
    String loweredLimit =
        throttledSteps.stream()
            .flatMap(step -> step.limitThatSlowedIt().stream())
            .findFirst()
            .map(" "::concat)
            .orElse("");
    add(
        Doubt.Kind.THROTTLED,
        Doubts::throttling,
        (steps, _) ->
            "the card was throttled ("
                + causes
                + ") during: "
                + steps
                + ". These rates are probably lower than this model's normal rates."
                + loweredLimit);
    add(
        Doubt.Kind.SHARED,
        rate -> sensors(rate).map(Telemetry::otherProcesses).filter(others -> others > 0),
        (steps, _) ->
            "the card was shared with another process during: "
                + steps
                + ". Those rates may be too low, and the energy too high.");
    add(
        Doubt.Kind.SENSORS,
        rate -> sensors(rate).map(Telemetry::contradiction),
        (steps, why) ->
            "the sensors contradict each other: "
                + why
                + ". Do not rely on the watts of: "
                + steps
                + ".");
  }

  /** Adds one warning that lists all affected steps, worded from the first step's evidence. */
  private <T> void add(
      Doubt.Kind kind,
      Function<Rate, Optional<T>> evidence,
      BiFunction<String, T, String> wording) {
    SequencedMap<String, T> found = new LinkedHashMap<>();
    description.rates.forEach(
        (step, rate) -> evidence.apply(rate).ifPresent(each -> found.put(step, each)));
    if (!found.isEmpty()) {
      String message =
          wording.apply(String.join(", ", found.keySet()), found.firstEntry().getValue());
      found.keySet().forEach(step -> description.doubts.add(kind.about(step, message)));
    }
  }

  private static Optional<Telemetry> throttling(Rate rate) {
    return sensors(rate).filter(read -> Objects.equals(read.throttled(), true));
  }

  private static Optional<Telemetry> sensors(Rate rate) {
    return Optional.ofNullable(rate.telemetry());
  }
}
