package gpubench.results.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.DeviceInfo;
import gpubench.results.Description;
import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Tag;
import gpubench.results.Telemetry;
import gpubench.results.compare.Control.Cause;
import gpubench.results.step.SecondPackResult;
import gpubench.results.stored.Runs;
import gpubench.system.Host;
import gpubench.system.Version;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two runs of one hash at one size, for {@code compare} and for a fleet's baseline.
 *
 * <p>Each metric that both runs have becomes a {@link Change}, whose interval covers the metric's
 * own noise and the {@link MachineNoise}. If the raw rate is slower, the probe serves as a {@link
 * Control} to find the {@link Cause}.
 */
public final class Comparison {
  /** A change must exceed {@code threshold}, a share of the base's figure, to get a verdict. */
  public record Rules(double threshold, boolean guardsCompiles) {
    public static final Rules DEFAULT = new Rules(0.03, false);
  }

  /** An item of the set-up that differs between the runs. A run that lacks it has "none". */
  record Difference(String what, String base, @JsonProperty("new") String later) {}

  // For these options, the value that the run chose is listed under the same name.
  private static final Set<String> SETTLED = Set.of("lane", "binding", "shape");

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
    Control control = Control.of(base, later);
    MachineNoise noise = new MachineNoise(base, later, control);
    Map<String, Metric> before = comparedMetrics(base);
    Map<String, Metric> after = comparedMetrics(later);
    Map<String, Metric> either = new LinkedHashMap<>(before);
    either.putAll(after);
    either.values().stream()
        .sorted(Comparator.comparing(Metric::isTime))
        .map(Metric::label)
        .forEach(label -> add(label, before.get(label), after.get(label), noise));
    cause = checkAgainstTheProbe(control);
    noteDoubts("base", base);
    noteDoubts("new", later);
  }

  public List<Change> changes() {
    return changes;
  }

  /** Returns one line with the raw rate's verdict, any regressions and any doubts. */
  public String headline() {
    Change main = changes.getFirst();
    return String.format("%s (%s)", main.verdict(), Change.percent(main.change()))
        + (regressions().isEmpty() ? "." : "; slower in " + String.join(", ", regressions()) + ".")
        + (cause == null ? "" : " " + cause.sentence())
        + doubtsInBrief("base", base)
        + doubtsInBrief("new", later);
  }

  /** Returns each guarded figure that got worse, as "raw -12.0%". */
  public List<String> regressions() {
    Stream<Change> worse = changes.stream().filter(Change::regresses);
    return worse.map(change -> change.figure() + " " + Change.percent(change.change())).toList();
  }

  /** Says in a sentence why the raw rate is slower, if it is. */
  public Optional<String> cause() {
    return Optional.ofNullable(cause).map(Cause::sentence);
  }

  /** Returns the whole comparison as Markdown. */
  public List<String> lines() {
    List<String> lines =
        new ArrayList<>(List.of(title("base", baseRun), title("new", laterRun), ""));
    List<List<String>> figures = new ArrayList<>();
    figures.add(List.of("figure", "base", "new", "change", "95% interval", "verdict"));
    changes.forEach(change -> figures.add(change.cells()));
    lines.addAll(Markdown.table(figures));
    lines.add("");
    if (cause != null) {
      lines.addAll(List.of(cause.sentence(), ""));
    }
    List<List<String>> setUp = new ArrayList<>(List.of(List.of("set-up", "base", "new")));
    differences().forEach(each -> setUp.add(List.of(each.what, each.base, each.later)));
    lines.addAll(setUp.size() == 1 ? List.of("The set-up is the same.") : Markdown.table(setUp));
    if (!notes.isEmpty()) {
      lines.add("");
      notes.forEach(note -> lines.add("- " + Markdown.escaped(note)));
    }
    return lines;
  }

  public ObjectNode json() {
    ObjectNode json = Json.object().put("base", baseRun.origin()).put("new", laterRun.origin());
    json.put("threshold", rules.threshold()).put("regression", !regressions().isEmpty());
    if (cause != null) {
      json.set("cause", Json.tree(cause));
    }
    json.set("figures", Json.tree(changes));
    json.set("set_up", Json.tree(differences()));
    return json.set("notes", Json.tree(notes));
  }

  private void requireComparable() {
    for (Runs.LoadedRun each : List.of(baseRun, laterRun)) {
      if (each.result().gaveWrongResults() || each.result().rate().isEmpty()) {
        throw new BadInputException(
            "%s has no rate to compare: its status is %s. Run it again.",
            Text.oneLine(each.origin()), Text.oneLine(each.result().status()));
      }
    }
    if (!base.measuresTheSameAs(later)) {
      throw new BadInputException(
          "the runs are of different %s: %s, and %s. Repeat one with the other's --pack, --set and"
              + " --dataset-mib, or see both in a report.",
          base.pack().isSameHashAs(later.pack()) ? "dataset sizes" : "hashes",
          subject(baseRun),
          subject(laterRun));
    }
  }

  private static Map<String, Metric> comparedMetrics(Run run) {
    Map<String, Metric> byLabel = new LinkedHashMap<>();
    for (Metric metric : Description.of(run).metrics()) {
      Tag tag = metric.tag();
      if (metric.value() != null && (tag.is(Tag.Use.COMPARED) || tag.is(Tag.Use.GUARDED))) {
        byLabel.putIfAbsent(metric.label(), metric);
      }
    }
    return byLabel;
  }

  private void add(
      String label, @Nullable Metric before, @Nullable Metric after, MachineNoise noise) {
    SecondPackResult second = base.result(SecondPackResult.class);
    SecondPackResult laterSecond = later.result(SecondPackResult.class);
    if (before == null || after == null) {
      notes.add("Only the " + (before != null ? "base" : "new") + " run has: " + label + ".");
    } else if (before.tag() == Tag.SECOND_PACK_RATE && !second.measuresTheSameAs(laterSecond)) {
      String both = second.title() + " and " + laterSecond.title();
      notes.add("The second packs, " + both + ", differ in hash or size, and are not compared.");
    } else {
      boolean guards =
          before.tag().is(Tag.Use.GUARDED) && (rules.guardsCompiles() || !before.isTime());
      changes.add(Change.of(before, after, noise.of(before, after), rules.threshold(), guards));
    }
  }

  private static String doubtsInBrief(String side, Run run) {
    // A run may have a marked rate without stored doubts.
    String marks = Rate.mark(run.rate().orElseThrow()).replaceAll("[()]", "");
    String kinds = run.doubts().isEmpty() ? marks : run.doubtKinds(_ -> true);
    return kinds.isEmpty() ? "" : " Doubts about the " + side + " run: " + kinds + ".";
  }

  private void noteDoubts(String side, Run run) {
    String theRun = "The " + side + " run";
    if (!run.isComplete()) {
      notes.add(theRun + " is compared as far as it got: its status is " + run.status() + ".");
    }
    Rate raw = run.rate().orElseThrow();
    if (!raw.isTrusted()) {
      notes.add("No verdict is drawn from the " + side + " run's raw rate " + Rate.mark(raw) + ".");
    } else if (raw.interval().isEmpty()) {
      notes.add(
          theRun + "'s raw rate has no useful interval, so a real change may read as unclear.");
    }
    run.warnings().forEach(warning -> notes.add(theRun + " warns: " + warning));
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

  private static String title(String side, Runs.LoadedRun run) {
    String when = " (" + run.result().label() + ", " + run.result().started() + ")";
    return side + ": " + Markdown.escaped(run.origin() + when);
  }

  private static String subject(Runs.LoadedRun run) {
    String digest = " (pack " + run.result().pack().shortDigest() + ")";
    return Text.oneLine(run.origin() + " has " + run.result().subject() + digest);
  }

  private List<Difference> differences() {
    Map<String, String> before = setUp(base);
    Map<String, String> after = setUp(later);
    Set<String> items = new LinkedHashSet<>(before.keySet());
    items.addAll(after.keySet());
    List<Difference> all = new ArrayList<>();
    for (String what : items) {
      String was = before.getOrDefault(what, "none");
      all.add(new Difference(what, was, after.getOrDefault(what, "none")));
    }
    all.removeIf(item -> item.base.equals(item.later));
    return all;
  }

  private static Map<String, String> setUp(Run run) {
    DeviceInfo device = run.device();
    Host host = run.provenance().host();
    Version version = run.provenance().gpubench();
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("card", device.title());
    facts.put("card's UUID", Objects.toString(device.uuid(), ""));
    Telemetry sensors = run.rate().map(Rate::telemetry).orElse(null);
    Double limit = sensors == null ? null : sensors.before().powerLimitWatts();
    facts.put("power limit, W", limit == null || limit == 0 ? "" : Text.plain(limit, 2));
    facts.put("driver", device.driver());
    facts.put("toolkit", device.toolkit());
    facts.put("lane", Text.word(device.lane()));
    facts.put("binding", device.binding());
    facts.put("pack", run.pack().name());
    facts.put("pack's summary", run.pack().summary());
    for (Metric metric : Description.of(run).metrics()) {
      if (metric.tag().is(Tag.Use.SET_UP)) {
        facts.put(metric.label(), metric.text());
      }
    }
    for (Map.Entry<String, Object> option : run.options().entrySet()) {
      String name = option.getKey() + (SETTLED.contains(option.getKey()) ? " asked for" : "");
      Object value = option.getValue();
      facts.put(name, value instanceof Number n ? Text.plain(n.doubleValue(), 6) : "" + value);
    }
    facts.remove(StudyPoint.OPTION);
    facts.put("host CPU", Objects.toString(host.cpu(), ""));
    facts.put("host cores", host.cores() == 0 ? "" : String.valueOf(host.cores()));
    facts.put("system", host.os());
    String commit = Text.brief(Objects.toString(version.commit(), ""));
    facts.put("gpubench", (version.version() + " " + commit).strip());
    facts.values().removeIf(String::isEmpty);
    return facts;
  }
}
