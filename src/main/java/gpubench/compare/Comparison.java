package gpubench.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Failure;
import gpubench.stats.Statistics;
import gpubench.stored.RunResult;
import gpubench.stored.Runs;
import gpubench.text.Json;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;

/** Two runs of one hash at one size, figure by figure. */
public final class Comparison {
  /** {@code threshold} is a share of the base's figure. */
  public record Rules(double threshold, boolean guardsCompiles) {
    public static final Rules DEFAULT = new Rules(0.03, false);
  }

  private final Runs.Loaded baseRun;
  private final Runs.Loaded laterRun;
  private final RunResult base;
  private final RunResult later;
  private final Rules rules;
  private final List<Change> changes = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** Refuses runs that cannot be compared. */
  public Comparison(Runs.Loaded baseRun, Runs.Loaded laterRun, Rules rules) {
    this.baseRun = baseRun;
    this.laterRun = laterRun;
    this.rules = rules;
    base = baseRun.result();
    later = laterRun.result();
    requireComparable();
    add("raw", "Mhash/s", true, run -> reading(run.raw()));
    Stream.concat(base.sweep().stream(), later.sweep().stream())
        .map(RunResult.Rate::datasetMib)
        .distinct()
        .sorted()
        .forEach(
            mib ->
                add(
                    "sweep " + mib + " MiB",
                    "Mhash/s",
                    true,
                    run ->
                        run.sweep().stream()
                            .filter(point -> point.datasetMib() == mib)
                            .findFirst()
                            .flatMap(this::reading)));
    secondPack();
    add(
        "inline",
        "Mhash/s",
        true,
        run -> scaled(run.inline().mhashPerS(), run.inline().inlineBatches()));
    add(
        "inline / honest",
        "",
        false,
        run -> scaled(run.inline().ratio(), run.inline().inlineBatches()));
    add(
        "ceiling",
        "million reads/s",
        false,
        run -> scaled(run.ceiling().readsPerS() / 1e6, run.raw()));
    add(
        "efficiency",
        "Mhash/J",
        false,
        run ->
            scaled(
                run.telemetry().joulesPerMhash() > 0 ? 1 / run.telemetry().joulesPerMhash() : 0,
                run.raw()));
    RunResult.COMPILERS.forEach(
        compiler ->
            add(
                compiler + " compile",
                "ms",
                rules.guardsCompiles(),
                run -> run.compile(compiler).map(Comparison::compileTime)));
    add(
        "build",
        "ms",
        false,
        run ->
            Optional.of(new Change.Reading(run.build().totalMs(), null))
                .filter(reading -> reading.value() > 0));
    noteDoubts("base", base);
    noteDoubts("new", later);
  }

  public List<Change> changes() {
    return changes;
  }

  /** The raw rate's verdict and any regressions, as one sentence. */
  public String headline() {
    Change raw = changes.getFirst();
    return raw.verdict()
        + " ("
        + Change.percent(raw.change())
        + ")"
        + (regressions().isEmpty() ? "." : "; slower in " + String.join(", ", regressions()) + ".");
  }

  /** As "raw -12.0%". */
  public List<String> regressions() {
    return changes.stream()
        .filter(Change::regresses)
        .map(change -> change.figure() + " " + Change.percent(change.change()))
        .toList();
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
    json.set("figures", Json.tree(changes));
    json.set("set_up", Json.tree(SetUp.differences(base, later)));
    return json.set("notes", Json.tree(notes));
  }

  private void requireComparable() {
    for (Runs.Loaded each : List.of(baseRun, laterRun)) {
      if (each.result().gaveWrongResults() || !each.result().raw().isMeasured()) {
        throw Failure.BAD_INPUT.error(
            Text.oneLine(
                each.origin()
                    + " has no rate to compare: its status is "
                    + each.result().status()
                    + ". Run it again."));
      }
    }
    if (!base.measuresTheSameAs(later)) {
      throw Failure.BAD_INPUT.error(
          Text.oneLine(
              "the runs are of different "
                  + (base.pack().isSameHashAs(later.pack()) ? "dataset sizes: " : "hashes: ")
                  + subject(baseRun)
                  + ", but "
                  + subject(laterRun)
                  + ". Repeat one with the other's --pack and --dataset-mib, or see both in a"
                  + " report."));
    }
  }

  private void secondPack() {
    RunResult.Rate before = base.pack2();
    RunResult.Rate after = later.pack2();
    if (before.isMeasured()
        && after.isMeasured()
        && (!before.pack().isSameHashAs(after.pack())
            || before.datasetMib() != after.datasetMib())) {
      notes.add(
          "The second packs, "
              + before.name()
              + " and "
              + after.name()
              + ", differ in hash or size, and are not compared.");
    } else {
      add("second pack", "Mhash/s", true, run -> reading(run.pack2()));
    }
  }

  private void add(
      String figure,
      String unit,
      boolean guards,
      Function<RunResult, Optional<Change.Reading>> reader) {
    Optional<Change.Reading> before = reader.apply(base);
    Optional<Change.Reading> after = reader.apply(later);
    if (before.isPresent() && after.isPresent()) {
      changes.add(Change.of(figure, unit, before.get(), after.get(), rules.threshold(), guards));
    } else if (before.isPresent() || after.isPresent()) {
      notes.add("Only the " + (before.isPresent() ? "base" : "new") + " run has: " + figure + ".");
    }
  }

  private void noteDoubts(String side, RunResult run) {
    if (!run.isComplete()) {
      notes.add(
          "The " + side + " run is compared as far as it got: its status is " + run.status() + ".");
    }
    run.warnings().forEach(warning -> notes.add("The " + side + " run warns: " + warning));
  }

  private Optional<Change.Reading> reading(RunResult.Rate rate) {
    return scaled(rate.mhashPerS(), rate);
  }

  /**
   * A value that is as noisy as the step. A step's own interval cannot see the host's swings that
   * outlast it, so the noise is never less than those. They are taken from the steadier run, since
   * stalls that only one run has are the very thing to find.
   */
  private Optional<Change.Reading> scaled(double value, RunResult.Rate step) {
    OptionalDouble swing =
        Stream.of(base, later)
            .map(run -> run.raw().statistics())
            .filter(raw -> raw.p5MhashPerS() > 0 && raw.p95MhashPerS() > 0)
            .mapToDouble(raw -> Math.log(raw.p95MhashPerS() / raw.p5MhashPerS()) / 2)
            .min();
    Double noise =
        swing.isEmpty() || step.statistics().points() == 0
            ? null
            : Math.max(step.statistics().ci95Relative(), swing.getAsDouble());
    return Optional.of(new Change.Reading(value, noise)).filter(_ -> value > 0);
  }

  private static Change.Reading compileTime(RunResult.Compile timing) {
    List<Double> samples = timing.samplesMs().stream().filter(millis -> millis > 0).toList();
    return new Change.Reading(
        timing.medianMs(), samples.size() < 2 ? null : Statistics.relativeNoise(samples));
  }

  private static String title(Runs.Loaded run) {
    return run.origin() + " (" + run.result().label() + ", " + run.result().started() + ")";
  }

  private static String subject(Runs.Loaded run) {
    RunResult.PackId pack = run.result().pack();
    return String.format(
        Locale.ROOT,
        "%s has %s (pack %.8s) at %d MiB",
        run.origin(),
        pack.name(),
        pack.sha256(),
        run.result().datasetMib());
  }
}
