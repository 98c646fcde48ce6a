package gpubench.results.health;

import com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import gpubench.device.DeviceInfo;
import gpubench.results.health.Check.Result;
import gpubench.system.error.RegressionException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Layout;
import gpubench.text.Text;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the command 'health' prints for one device, and stores as health.json.
 *
 * @param status one of {@link Run}'s statuses. A check that finds a fault is still complete.
 * @param verdict null if the check is unfinished and has found no fault so far
 * @param conclusion the verdict in sentences that can be sent to the card's provider
 * @param error why the check is unfinished, if something other than the device stopped it
 * @param gpubench the version that made the check
 */
public record Health(
    String status,
    @Nullable Verdict verdict,
    String conclusion,
    @Nullable String error,
    String label,
    String started,
    DeviceInfo device,
    MemoryFindings memory,
    @Nullable Bandwidth bandwidth,
    List<Check> checks,
    String gpubench) {
  @EnumNaming(KebabCaseStrategy.class)
  public enum Verdict {
    HEALTHY,
    DEGRADED,
    FAULTY;

    /** Returns nothing for an unfinished check with no fault, since the rest could find one. */
    public static Optional<Verdict> of(List<Check> checks, boolean finished) {
      if (!withResult(checks, Result.FAIL).isEmpty()) {
        return Optional.of(FAULTY);
      }
      Verdict verdict = withResult(checks, Result.WARN).isEmpty() ? HEALTHY : DEGRADED;
      return finished ? Optional.of(verdict) : Optional.empty();
    }
  }

  /** Returns sentences that name the device, and say what is wrong with it or was not checked. */
  public static String conclusion(
      @Nullable Verdict verdict, List<Check> checks, DeviceInfo device, Instant started) {
    String subject = device.title() + " (" + identityOf(device) + ")";
    String when =
        DateTimeFormatter.ofPattern("yyyy-MM-dd 'at' HH:mm").format(started.atZone(ZoneOffset.UTC));
    List<String> sentences = new ArrayList<>();
    sentences.add(
        verdict == null
            ? "gpubench's check of " + subject + " did not finish, so there is no verdict."
            : "On "
                + when
                + " UTC, gpubench found "
                + subject
                + " to be "
                + Text.word(verdict)
                + ".");
    problems(checks).forEach(check -> sentences.add(check.detail()));
    if (verdict == Verdict.HEALTHY) {
      sentences.add(
          "It passed all "
              + withResult(checks, Result.PASS).size()
              + " checks that could be made.");
      List<Check> unknown = withResult(checks, Result.UNKNOWN);
      if (!unknown.isEmpty()) {
        sentences.add("These could not be made: " + namesOf(unknown) + ".");
      }
    }
    return Text.oneLine(String.join(" ", sentences));
  }

  /** Returns the checks, the verdict and the conclusion, laid out for a terminal. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (Check check : checks) {
      String heading =
          String.format("%-8s %-14s ", Text.word(check.result()), Text.word(check.name()));
      lines.add(Layout.hanging(heading, check.detail()));
    }
    lines.addAll(List.of("", "Verdict: " + verdictInWords(), "", Layout.hanging("", conclusion)));
    return lines;
  }

  public String verdictInWords() {
    return verdict == null ? "none" : Text.word(verdict);
  }

  /** Returns the names of the checks that failed or warned, between commas. */
  public String problemNames() {
    return namesOf(problems(checks));
  }

  /**
   * Throws the error that sets the exit status. A faulty device comes first, then a check that did
   * not finish, which {@code requireFinished} throws for, and then a degraded device.
   */
  public static void requireHealthy(List<Health> devices, Runnable requireFinished) {
    List<String> faulty = labelsOf(devices, Verdict.FAULTY);
    if (!faulty.isEmpty()) {
      throw new WrongResultsException(
          "found faulty: %s. Do not use a faulty card, and send its verdict to the provider.",
          String.join(", ", faulty));
    }
    requireFinished.run();
    List<String> degraded = labelsOf(devices, Verdict.DEGRADED);
    if (!degraded.isEmpty()) {
      throw new RegressionException(
          "found degraded: %s. Send the verdict to the provider, or take another card.",
          String.join(", ", degraded));
    }
  }

  private static List<String> labelsOf(List<Health> devices, Verdict verdict) {
    return devices.stream()
        .filter(health -> health.verdict == verdict)
        .map(health -> Text.oneLine(health.label))
        .toList();
  }

  /** Names the device as its provider can find it. */
  private static String identityOf(DeviceInfo device) {
    List<String> facts = new ArrayList<>(List.of(device.number()));
    device.vendorsUuid().ifPresent(uuid -> facts.add("UUID " + uuid));
    if (device.pciAddress() != null) {
      facts.add("PCI address " + device.pciAddress());
    }
    facts.add("driver " + device.driver());
    return String.join(", ", facts);
  }

  private static List<Check> problems(List<Check> checks) {
    return Stream.of(Result.FAIL, Result.WARN)
        .flatMap(result -> withResult(checks, result).stream())
        .toList();
  }

  private static List<Check> withResult(List<Check> checks, Result result) {
    return checks.stream().filter(check -> check.result() == result).toList();
  }

  private static String namesOf(List<Check> checks) {
    return checks.stream().map(check -> Text.word(check.name())).collect(Collectors.joining(", "));
  }
}
