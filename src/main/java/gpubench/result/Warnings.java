package gpubench.result;

import gpubench.telemetry.Telemetry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the reasons to doubt a run's figures. */
public final class Warnings {
  private final Description description;

  private Warnings(Run run) {
    description = new Description(run);
  }

  public static List<String> of(Run run) {
    return new Warnings(run).all(run);
  }

  private List<String> all(Run run) {
    Collection<Rate> rates = description.rates.values();
    warn(
        rate -> rate.unverified() != null,
        "no hash could be checked in",
        "Give the pack vectors at those sizes, or a reference.");
    run.rate()
        .map(Rate::caveat)
        .ifPresent(caveat -> description.warnings.add("the raw run: " + caveat + "."));
    String whyIdle =
        rates.stream().flatMap(rate -> Stream.ofNullable(rate.partlyIdle())).findFirst().orElse("");
    warn(
        rate -> rate.partlyIdle() != null,
        "part of the device was idle in",
        "Those rates may be too low, since " + whyIdle + ".");
    String limits =
        rates.stream()
            .flatMap(rate -> sensors(rate).stream())
            .flatMap(step -> step.throttleReasons().stream())
            .distinct()
            .collect(Collectors.joining(", "));
    warn(
        rate -> sensors(rate).map(Telemetry::throttled).orElse(false),
        "the card was throttled (" + limits + ") during",
        "Those rates are its limits' as much as the card's.");
    warn(
        rate -> sensors(rate).map(Telemetry::otherProcesses).orElse(0) > 0,
        "the card was shared with another process during",
        "Those rates may be too low, and the energy too high.");
    warn(
        rate -> rate.probed().filter(Ceiling::beaten).isPresent(),
        "the pack beat the measured ceiling by more than noise in",
        "Either its reads are not all random, or the device was slower while the probe ran.");
    return List.copyOf(description.warnings);
  }

  private void warn(Predicate<Rate> affected, String what, String consequence) {
    List<String> steps =
        description.rates.entrySet().stream()
            .filter(step -> affected.test(step.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    if (!steps.isEmpty()) {
      description.warnings.add(what + ": " + String.join(", ", steps) + ". " + consequence);
    }
  }

  private static Optional<Telemetry> sensors(Rate rate) {
    return Optional.ofNullable(rate.telemetry());
  }
}
