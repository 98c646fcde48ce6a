package gpubench.results.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.Figure;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.stored.Runs;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Two runs of one hash at one size, figure by figure. */
public final class Comparison {
  /** {@code threshold} is a share of the base's figure. */
  public record Rules(double threshold, boolean guardsCompiles) {
    public static final Rules DEFAULT = new Rules(0.03, false);
  }

  private final Runs.LoadedRun baseRun;
  private final Runs.LoadedRun laterRun;
  private final Run base;
  private final Run later;
  private final Rules rules;
  private final @Nullable Cause cause;
  private final List<Change> changes = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** Refuses runs that cannot be compared. */
  public Comparison(Runs.LoadedRun baseRun, Runs.LoadedRun laterRun, Rules rules) {
    this.baseRun = baseRun;
    this.laterRun = laterRun;
    this.rules = rules;
    base = baseRun.result();
    later = laterRun.result();
    requireComparable();
    Description ofBase = new Description(base);
    Description ofLater = new Description(later);
    Control control = Control.of(base, later).orElse(null);
    MachineNoise noise = new MachineNoise(base, ofBase, later, ofLater, control);
    Map<String, Figure> before = figures(ofBase);
    Map<String, Figure> after = figures(ofLater);
    Map<String, Figure> either = new LinkedHashMap<>(before);
    either.putAll(after);
    either.values().stream()
        .sorted(Comparator.comparing(Figure::isTime))
        .map(Figure::name)
        .forEach(name -> add(name, before.get(name), after.get(name), noise));
    cause = checkAgainstTheProbe(control);
    noteDoubts("base", base);
    noteDoubts("new", later);
  }

  public List<Change> changes() {
    return changes;
  }

  /** Returns the main rate's verdict, any regressions and any doubts. */
  public String headline() {
    Change main = changes.getFirst();
    return main.verdict()
        + " ("
        + Change.percent(main.change())
        + ")"
        + (regressions().isEmpty() ? "." : "; slower in " + String.join(", ", regressions()) + ".")
        + cause().map(" "::concat).orElse("")
        + doubtsInBrief("base", base)
        + doubtsInBrief("new", later);
  }

  /** As "raw -12.0%". */
  public List<String> regressions() {
    return changes.stream()
        .filter(Change::regresses)
        .map(change -> change.figure() + " " + Change.percent(change.change()))
        .toList();
  }

  /** Says in a sentence why the raw rate is slower, if it is. */
  public Optional<String> cause() {
    return Optional.ofNullable(cause).map(Cause::sentence);
  }

  public List<String> lines() {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "base: " + Markdown.escaped(title(baseRun)),
                "new: " + Markdown.escaped(title(laterRun)),
                ""));
    lines.addAll(
        Markdown.table(
            Stream.concat(
                    Stream.of(
                        List.of("figure", "base", "new", "change", "95% interval", "verdict")),
                    changes.stream().map(Change::cells))
                .toList()));
    lines.add("");
    cause().ifPresent(sentence -> lines.addAll(List.of(sentence, "")));
    List<SetUp.Difference> differences = SetUp.differences(base, later);
    lines.addAll(
        differences.isEmpty()
            ? List.of("The set-up is the same.")
            : Markdown.table(
                Stream.concat(
                        Stream.of(List.of("set-up", "base", "new")),
                        differences.stream()
                            .map(each -> List.of(each.what(), each.base(), each.later())))
                    .toList()));
    if (!notes.isEmpty()) {
      lines.add("");
      notes.forEach(note -> lines.add("- " + Markdown.escaped(note)));
    }
    return lines;
  }

  public ObjectNode json() {
    ObjectNode json =
        Json.object()
            .put("base", baseRun.origin())
            .put("new", laterRun.origin())
            .put("threshold", rules.threshold())
            .put("regression", !regressions().isEmpty());
    if (cause != null) {
      json.set("cause", Json.tree(cause));
    }
    json.set("figures", Json.tree(changes));
    json.set("set_up", Json.tree(SetUp.differences(base, later)));
    return json.set("notes", Json.tree(notes));
  }

  private void requireComparable() {
    for (Runs.LoadedRun each : List.of(baseRun, laterRun)) {
      if (each.result().gaveWrongResults() || each.result().rate().isEmpty()) {
        throw new BadInputException(
            Text.oneLine(
                String.format(
                    "%s has no rate to compare: its status is %s. Run it again.",
                    each.origin(), each.result().status())));
      }
    }
    if (!base.measuresTheSameAs(later)) {
      throw new BadInputException(
          Text.oneLine(
              String.format(
                  "the runs are of different %s%s, and %s. Repeat one with the other's --pack,"
                      + " --set and --dataset-mib, or see both in a report.",
                  base.pack().isSameHashAs(later.pack()) ? "dataset sizes: " : "hashes: ",
                  subject(baseRun),
                  subject(laterRun))));
    }
  }

  private static Map<String, Figure> figures(Description description) {
    Map<String, Figure> byName = new LinkedHashMap<>();
    description.figures.forEach(figure -> byName.putIfAbsent(figure.name(), figure));
    return byName;
  }

  private void add(
      String name, @Nullable Figure before, @Nullable Figure after, MachineNoise noise) {
    if (before == null || after == null) {
      notes.add("Only the " + (before != null ? "base" : "new") + " run has: " + name + ".");
    } else if (before.subject() != null
        && after.subject() != null
        && !before.subject().isSameAs(after.subject())) {
      notes.add(
          String.format(
              "The %ss, %s and %s, differ in hash or size, and are not compared.",
              name, before.subject().pack().title(), after.subject().pack().title()));
    } else {
      boolean guards = before.guards() && (rules.guardsCompiles() || !before.isTime());
      changes.add(Change.of(before, after, noise.of(before, after), rules.threshold(), guards));
    }
  }

  private static String doubtsInBrief(String side, Run run) {
    String kinds =
        run.doubts().isEmpty()
            ? run.rate().map(rate -> Rate.mark(rate).replaceAll("[()]", "")).orElse("")
            : Doubt.kinds(run.doubts().stream());
    return kinds.isEmpty() ? "" : " Doubts about the " + side + " run: " + kinds + ".";
  }

  private void noteDoubts(String side, Run run) {
    if (!run.isComplete()) {
      notes.add(
          "The " + side + " run is compared as far as it got: its status is " + run.status() + ".");
    }
    Rate raw = run.rate().orElseThrow();
    if (!raw.isTrusted()) {
      notes.add("No verdict is drawn from the " + side + " run's raw rate " + Rate.mark(raw) + ".");
    } else if (raw.interval().isEmpty()) {
      notes.add(
          "The "
              + side
              + " run's raw rate has no useful interval, so a real change may read as unclear.");
    }
    run.warnings().forEach(warning -> notes.add("The " + side + " run warns: " + warning));
  }

  /** Adds the raw rate's change against the probe, and returns the cause of a slower raw rate. */
  private @Nullable Cause checkAgainstTheProbe(@Nullable Control control) {
    Change raw = changes.getFirst();
    Change kernel = control == null ? null : control.kernelChange(rules.threshold());
    // Where the raw rate has a verdict of its own, this row would only repeat it less precisely.
    if (kernel != null && !raw.regresses() && (raw.isUnclear() || kernel.regresses())) {
      changes.add(1, kernel);
    }
    boolean slower = raw.regresses() || (kernel != null && kernel.regresses());
    return slower ? Cause.of(raw, kernel, control, base, later) : null;
  }

  private static String title(Runs.LoadedRun run) {
    return run.origin() + " (" + run.result().label() + ", " + run.result().started() + ")";
  }

  private static String subject(Runs.LoadedRun run) {
    Run result = run.result();
    return String.format(
        Locale.ROOT,
        "%s has %s (pack %.8s)",
        run.origin(),
        result.subject(),
        result.pack().sha256());
  }
}
