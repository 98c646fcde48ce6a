package gpubench.results.report;

import gpubench.results.Curve;
import gpubench.results.Tag;
import gpubench.results.report.StudyRun.Drift;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Answers a study's second question, how the rate depends on a parameter. Each varied parameter of
 * each pack is the <i>axis</i> of a plot. A curve joins only points that differ in the axis alone,
 * and each curve gets a sentence.
 */
final class ParameterCurves {
  /** An axis whose values span this factor is logarithmic. */
  private static final int WIDE = 8;

  private final String axis;
  private final List<StudyRun> runs;
  private final List<String> values;
  private final boolean numeric;
  private final List<Drift> drifts;

  private ParameterCurves(String axis, List<StudyRun> ofThePack, List<Drift> drifts) {
    this.drifts = drifts;
    this.axis = axis;
    runs = ofThePack.stream().filter(run -> run.place().parameters().containsKey(axis)).toList();
    values = runs.stream().map(this::value).distinct().toList();
    numeric = values.stream().allMatch(value -> value.matches("\\d{1,15}"));
  }

  static List<Section.Block> of(List<StudyRun> points, List<Drift> drifts) {
    List<StudyRun> ranked =
        points.stream().filter(run -> run.isOfAStudy() && run.reported().isRanked()).toList();
    List<Section.Block> blocks = new ArrayList<>();
    for (List<StudyRun> ofThePack : StudyRun.by(run -> run.place().pack(), ranked).values()) {
      Set<String> axes = new LinkedHashSet<>();
      ofThePack.forEach(run -> axes.addAll(run.place().parameters().keySet()));
      for (String axis : axes) {
        ParameterCurves curves = new ParameterCurves(axis, ofThePack, drifts);
        if (curves.values.size() > 1) {
          curves.block(ofThePack.getFirst().place().pack()).ifPresent(blocks::add);
        }
      }
    }
    return blocks;
  }

  /** Returns empty if no two points differ in the axis alone. */
  private Optional<Section.Block> block(String pack) {
    var pointsOfEachLine = StudyRun.by(this::allButTheAxis, runs).values();
    List<List<StudyRun>> lines = pointsOfEachLine.stream().map(this::latestAtEachValue).toList();
    List<StudyRun> firsts = lines.stream().map(List::getFirst).toList();
    var differences = StudyRun.differences(firsts, StudyRun::card, ParameterCurves::conditions);
    boolean severalCards = StudyRun.by(StudyRun::card, runs).size() > 1;
    List<Plot.Series> series = new ArrayList<>();
    List<String> sentences = new ArrayList<>();
    for (List<StudyRun> line : lines) {
      String card = severalCards ? line.getFirst().card() + ", " : "";
      String name = Text.oneLine(card + subject(line) + differences.apply(line.getFirst()));
      series.add(new Plot.Series(name, curves(line)));
      if (line.size() > 1) {
        sentences.add((name.equals(pack) ? "The" : name + ": the") + " rate " + inWords(line));
      }
    }
    if (sentences.isEmpty()) {
      return Optional.empty();
    }
    sentences.replaceAll(Text::oneLine);
    return Optional.of(
        new Section.Block(
            Text.oneLine(pack + " by " + axis), sentences, List.of(), List.of(), Plot.of(series)));
  }

  /** Returns a key that is equal for the points of one curve. The axis may change their size. */
  private List<Object> allButTheAxis(StudyRun run) {
    Optional<Integer> givenSize = Optional.ofNullable(run.place().datasetMib());
    return List.of(run.card(), otherValues(run), givenSize, conditions(run));
  }

  private static Map<String, String> conditions(StudyRun run) {
    Map<String, String> conditions = new LinkedHashMap<>(run.origin());
    conditions.putAll(run.conditions());
    return conditions;
  }

  /** Several studies may have measured one value. The result is in the order of the axis. */
  private List<StudyRun> latestAtEachValue(List<StudyRun> line) {
    return StudyRun.by(this::value, line).values().stream()
        .map(same -> Collections.max(same, Comparator.comparing(run -> run.run().started())))
        .sorted(Comparator.comparingDouble(this::position))
        .toList();
  }

  /** Names what the points of a curve share: the pack, its other parameters and any one size. */
  private String subject(List<StudyRun> line) {
    List<String> titles = new ArrayList<>();
    Set<String> sizes = new HashSet<>();
    for (StudyRun run : line) {
      titles.add(run.run().pack().titleWith(run.place().pack(), otherValues(run)));
      sizes.add(run.run().pack().sizeInWords(run.run().datasetMib()));
    }
    // The longest title has the mark "(resized)" if any point has it.
    String title = Collections.max(titles, Comparator.comparingInt(String::length));
    return title + (sizes.size() == 1 ? sizes.iterator().next() : "");
  }

  /** Finishes a sentence that starts with "The rate". */
  private String inWords(List<StudyRun> line) {
    PointRatios ratios = new PointRatios(drifts, line.size());
    Comparator<StudyRun> byRate = ratios.byRateOver(line.getFirst());
    StudyRun fast = Collections.max(line, byRate);
    StudyRun slow = Collections.min(line, byRate);
    if (!ratios.isClearlyFaster(fast, slow)) {
      return String.format(
          "differs by at most %s, which is within the noise. The study cannot tell whether %s"
              + " matters.",
          Text.percent(ratios.of(fast, slow).ratio() - 1), axis);
    }
    String factor = Text.figure(ratios.of(fast, slow).ratio(), 1);
    return String.format(
            "is highest at %s=%s, and lowest at %s. A hash costs %s times as much there.",
            axis, valueAndDoubts(fast), valueAndDoubts(slow), factor)
        + ties(ratios, line, fast, "highest")
        + ties(ratios, line, slow, "lowest");
  }

  /** Names the other values whose rates do not differ clearly from the highest or the lowest. */
  private String ties(PointRatios ratios, List<StudyRun> line, StudyRun extreme, String which) {
    List<StudyRun> tied = new ArrayList<>(line);
    tied.removeIf(run -> value(run).equals(value(extreme)));
    tied.removeIf(run -> !ratios.areTied(run, extreme));
    String at = String.join(" and ", tied.stream().map(this::value).toList());
    return tied.isEmpty() ? "" : " The rate at " + at + " cannot be told from the " + which + ".";
  }

  private String valueAndDoubts(StudyRun run) {
    return value(run) + run.run().loweredRatesInBrief();
  }

  /** Returns a line's curves of rate, money and energy. */
  private List<Curve> curves(List<StudyRun> line) {
    HashUnit unit = runs.getFirst().run().pack().unit();
    Function<ReportedRun, Optional<Double>> money =
        run -> run.metric(Tag.COST).trustedValue().map(perTerahash -> perTerahash / 1e6);
    Function<ReportedRun, Optional<Double>> energy = run -> run.metric(Tag.ENERGY).trustedValue();
    return List.of(
        curve(chart("Rate", unit.perSecond()), line, run -> run.rankedRate().map(unit::of)),
        curve(chart("Money", "for a million hashes"), line, money),
        curve(chart("Energy", "joules for a million hashes"), line, energy));
  }

  private Curve curve(
      Curve.Chart chart, List<StudyRun> line, Function<ReportedRun, Optional<Double>> figure) {
    List<Curve.Point> points = new ArrayList<>();
    for (StudyRun run : line) {
      figure.apply(run.reported()).ifPresent(y -> points.add(new Curve.Point(position(run), y)));
    }
    return new Curve(chart, points);
  }

  private Curve.Chart chart(String figure, String up) {
    String title = figure + " by " + axis;
    if (!numeric) {
      return new Curve.Chart(Curve.Kind.BARS, title, "", axis, up, values);
    }
    DoubleSummaryStatistics range = runs.stream().mapToDouble(this::position).summaryStatistics();
    boolean wide = range.getMin() > 0 && range.getMax() >= WIDE * range.getMin();
    return new Curve.Chart(wide ? Curve.Kind.LOGARITHMIC : Curve.Kind.LINEAR, title, "", axis, up);
  }

  private double position(StudyRun run) {
    return numeric ? Double.parseDouble(value(run)) : values.indexOf(value(run));
  }

  private String value(StudyRun run) {
    return run.place().parameters().getOrDefault(axis, "");
  }

  private Map<String, String> otherValues(StudyRun run) {
    Map<String, String> others = run.place().allValues();
    others.remove(axis);
    return others;
  }
}
