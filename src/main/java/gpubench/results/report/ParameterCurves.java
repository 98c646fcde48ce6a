package gpubench.results.report;

import gpubench.results.Conditions;
import gpubench.results.Curve;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * A study's second answer: for each pack and each varied parameter, which is the axis, a plot and a
 * sentence about each of its curves. A curve joins only points that differ in the axis alone.
 */
final class ParameterCurves {
  // Values that span this factor are spaced by their logarithms.
  private static final int WIDE = 8;

  private final String axis;
  private final List<StudyRun> runs;
  private final List<String> values;
  private final boolean numeric;
  private final List<Comparisons.Drift> drifts;

  private ParameterCurves(String axis, List<StudyRun> runs, List<Comparisons.Drift> drifts) {
    this.drifts = drifts;
    this.axis = axis;
    this.runs = runs;
    values = runs.stream().map(this::value).distinct().toList();
    numeric = values.stream().allMatch(value -> value.matches("\\d{1,15}"));
  }

  static List<Section.Block> of(List<StudyRun> points, List<Comparisons.Drift> drifts) {
    List<Section.Block> blocks = new ArrayList<>();
    StudyRun.by(
            run -> run.point().orElseThrow().pack(),
            points.stream()
                .filter(run -> run.point().isPresent() && run.reported().isRanked())
                .toList())
        .forEach(
            (pack, own) ->
                own.stream()
                    .flatMap(run -> parameters(run).keySet().stream())
                    .distinct()
                    .map(
                        axis ->
                            new ParameterCurves(
                                axis,
                                own.stream()
                                    .filter(run -> parameters(run).containsKey(axis))
                                    .toList(),
                                drifts))
                    .filter(curves -> curves.values.size() > 1)
                    .forEach(curves -> blocks.add(curves.block(pack))));
    return blocks;
  }

  private Section.Block block(String pack) {
    HashUnit unit = runs.getFirst().run().pack().unit();
    Curve.Chart rate = chart("Rate by " + axis, unit.perSecond());
    Curve.Chart cost = chart("Money by " + axis, "for a million hashes");
    Curve.Chart energy = chart("Energy by " + axis, "joules for a million hashes");
    List<List<StudyRun>> lines =
        StudyRun.by(this::allButTheAxis, runs).values().stream()
            .map(this::latestAtEachValue)
            .toList();
    Differences<List<StudyRun>> differences =
        new Differences<>(
            lines, line -> line.getFirst().card(), line -> conditions(line.getFirst()));
    boolean severalCards = StudyRun.by(StudyRun::card, runs).size() > 1;
    List<Plot.Series> series = new ArrayList<>();
    List<String> sentences = new ArrayList<>();
    for (List<StudyRun> line : lines) {
      String name =
          Text.oneLine(
              (severalCards ? line.getFirst().card() + ", " : "")
                  + subject(line)
                  + differences.of(line));
      series.add(
          new Plot.Series(
              name,
              List.of(
                  curve(rate, line, run -> unit.of(run.rate())),
                  curve(cost, line, run -> run.pricePerHour() / 3600 / run.rate()),
                  curve(
                      energy,
                      line,
                      run -> run.mhashPerJoule() > 0 ? 1 / run.mhashPerJoule() : 0))));
      if (line.size() > 1) {
        sentences.add(
            Text.oneLine((name.equals(pack) ? "The" : name + ": the") + " rate " + inWords(line)));
      }
    }
    if (sentences.isEmpty()) {
      sentences.add(
          Text.oneLine("No two points differ in " + axis + " alone, so none are compared."));
    }
    return new Section.Block(
        Text.oneLine(pack + " by " + axis), sentences, List.of(), List.of(), Plot.of(series));
  }

  /** Points lie on one curve if this is equal for them. A size may follow from the axis. */
  private List<Object> allButTheAxis(StudyRun run) {
    return List.of(
        run.card(),
        others(run),
        Optional.ofNullable(run.point().orElseThrow().datasetMib()),
        conditions(run));
  }

  private static Map<String, String> conditions(StudyRun run) {
    Map<String, String> conditions = new LinkedHashMap<>(run.origin());
    conditions.putAll(Conditions.all(run.run()));
    return conditions;
  }

  /** Several studies may have measured one value. The result is in the order of the axis. */
  private List<StudyRun> latestAtEachValue(List<StudyRun> line) {
    return StudyRun.by(this::value, line).values().stream()
        .map(same -> Collections.max(same, Comparator.comparing(run -> run.run().started())))
        .sorted(Comparator.comparingDouble(this::place))
        .toList();
  }

  /** Names what the points of a curve share: the pack, its other parameters and any one size. */
  private String subject(List<StudyRun> line) {
    // The longest title has the mark "(resized)" if any point has it.
    String title =
        line.stream()
            .map(run -> run.run().pack().titleWith(run.point().orElseThrow().pack(), others(run)))
            .max(Comparator.comparingInt(String::length))
            .orElseThrow();
    List<String> sizes =
        line.stream()
            .map(run -> run.run().pack().sizeInWords(run.run().datasetMib()))
            .distinct()
            .toList();
    return title + (sizes.size() == 1 ? sizes.getFirst() : "");
  }

  /** Finishes a sentence that starts with "The rate". */
  private String inWords(List<StudyRun> line) {
    Comparator<StudyRun> byRate = Comparator.comparingDouble(run -> run.reported().rate());
    StudyRun fast = Collections.max(line, byRate);
    StudyRun slow = Collections.min(line, byRate);
    if (!isClearlyFaster(fast, slow)) {
      return String.format(
          "lies between %s and %s, which is within the noise or the study's drift. The study cannot"
              + " tell whether %s matters.",
          rateInWords(slow), rateInWords(fast), axis);
    }
    return String.format(
            "is highest at %s=%s, with %s, and lowest at %s, with %s. A hash costs %s times as much"
                + " there.",
            axis,
            value(fast),
            rateInWords(fast),
            value(slow),
            rateInWords(slow),
            Text.figure(fast.reported().rate() / slow.reported().rate(), 1))
        + ties(line, fast, "highest")
        + ties(line, slow, "lowest");
  }

  /** Names the other values whose rates cannot be told from the highest or the lowest. */
  private String ties(List<StudyRun> line, StudyRun extreme, String which) {
    List<String> tied =
        line.stream()
            .filter(run -> !isClearlyFaster(extreme, run) && !isClearlyFaster(run, extreme))
            .map(this::value)
            .filter(value -> !value.equals(value(extreme)))
            .toList();
    return tied.isEmpty()
        ? ""
        : " The rate at " + String.join(" and ", tied) + " cannot be told from the " + which + ".";
  }

  private boolean isClearlyFaster(StudyRun fast, StudyRun slow) {
    double ratio = fast.reported().rate() / slow.reported().rate();
    return fast.shownRate().orElseThrow().isClearlyAbove(slow.shownRate().orElseThrow())
        && drifts.stream()
            .noneMatch(drift -> drift.mayExplain(fast, ratio) || drift.mayExplain(slow, ratio));
  }

  private static String rateInWords(StudyRun run) {
    return run.shownRate().orElseThrow().inWords() + run.lowered();
  }

  private Curve curve(
      Curve.Chart chart, List<StudyRun> sorted, ToDoubleFunction<ReportedRun> figure) {
    return new Curve(
        chart,
        sorted.stream()
            .map(run -> new Curve.Point(place(run), figure.applyAsDouble(run.reported())))
            .filter(point -> point.y() > 0)
            .toList());
  }

  private Curve.Chart chart(String title, String up) {
    DoubleSummaryStatistics range = runs.stream().mapToDouble(this::place).summaryStatistics();
    Curve.Kind kind =
        !numeric
            ? Curve.Kind.BARS
            : range.getMin() > 0 && range.getMax() >= WIDE * range.getMin()
                ? Curve.Kind.LOGARITHMIC
                : Curve.Kind.LINEAR;
    return new Curve.Chart(kind, title, "", axis, up, numeric ? List.of() : values);
  }

  private double place(StudyRun run) {
    return numeric ? Double.parseDouble(value(run)) : values.indexOf(value(run));
  }

  private String value(StudyRun run) {
    return parameters(run).getOrDefault(axis, "");
  }

  private Map<String, String> others(StudyRun run) {
    Map<String, String> others = run.point().orElseThrow().allValues();
    others.remove(axis);
    return others;
  }

  private static Map<String, String> parameters(StudyRun run) {
    return run.point().orElseThrow().parameters();
  }
}
