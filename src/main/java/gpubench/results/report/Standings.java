package gpubench.results.report;

import gpubench.results.Requirement;
import gpubench.results.report.StudyRun.Drift;
import gpubench.results.step.RelativeResult;
import gpubench.stats.Ratio;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The points of one study on one card, each set against the baseline: the first point that has a
 * trusted rate. This is what the study's {@link StudyConclusion} is drawn from, and what it shows.
 */
record Standings(List<StudyRun> points, List<StudyRun> ranked, PointRatios ratios) {
  /**
   * Groups the runs by study and card, and returns each group's standings. The caller must leave
   * out the run that repeats a study's first point.
   */
  static List<Standings> of(List<StudyRun> runs, List<Drift> drifts) {
    List<StudyRun> points = runs.stream().filter(StudyRun::isOfAStudy).toList();
    List<Standings> all = new ArrayList<>();
    for (List<StudyRun> own :
        StudyRun.by(run -> List.of(run.place().id(), run.card()), points).values()) {
      List<StudyRun> ranked = own.stream().filter(run -> run.reported().isRanked()).toList();
      all.add(new Standings(own, ranked, new PointRatios(drifts, ranked.size())));
    }
    return all;
  }

  StudyRun baseline() {
    return ranked.getFirst();
  }

  List<Requirement> limits() {
    return points.getFirst().place().require();
  }

  /** Returns the point's rate over the baseline's, unless the point has no trusted rate. */
  Optional<Ratio> relative(StudyRun point) {
    return point.reported().isRanked()
        ? Optional.of(ratios.of(point, baseline()))
        : Optional.empty();
  }

  /** Whether a ranked point is the baseline, or was timed alternately with it. */
  boolean wasInTurns(StudyRun point) {
    return point.isTheSameAs(baseline()) || PointRatios.shareABaseline(point, baseline());
  }

  boolean wasInBlocks(StudyRun point) {
    return PointRatios.turnsOf(point).filter(RelativeResult.Relative::isInBlocks).isPresent();
  }

  /** Returns a table that is narrow enough for a terminal. */
  Table table() {
    Map<String, Function<StudyRun, Table.Cell>> columns = new LinkedHashMap<>();
    columns.put("point", point -> Table.Cell.of(point.title()));
    columns.put("rate", this::rateCell);
    if (ranked.size() > 1) {
      columns.put("ratio", point -> ratioCell(point, Ratio::inWords));
      columns.put(
          "95% interval",
          point ->
              ratioCell(
                  point,
                  ratio -> point.isTheSameAs(baseline()) ? "baseline" : ratio.intervalInWords()));
    }
    columns.put("verify, ms", Standings::verifyCell);
    if (!limits().isEmpty()) {
      columns.put("meets", point -> Table.Cell.of(point.meetsTheLimits() ? "yes" : "no"));
    }
    return Table.of(columns, points).withoutEmptyColumns();
  }

  /** Returns the plot of the ratios with their intervals, if there are points to compare. */
  List<Plot> plots() {
    if (ranked.size() < 2) {
      return List.of();
    }
    List<Plot.Interval> rows = new ArrayList<>();
    for (StudyRun point : ranked) {
      rows.add(
          new Plot.Interval(point.title(), relative(point).orElseThrow(), !point.meetsTheLimits()));
    }
    String caption =
        "Each line is a 95% interval, and the baseline is "
            + baseline().title()
            + ". A point further left costs the card more."
            + (ranked.stream().allMatch(StudyRun::meetsTheLimits)
                ? ""
                : " Grey points do not meet the limits.");
    return List.of(Plot.ofIntervals("Rate over the baseline's", caption, rows));
  }

  private Table.Cell rateCell(StudyRun point) {
    return point.reported().shownRate().isPresent()
        ? point.rateCell()
        : Table.Cell.of(point.run().status());
  }

  private Table.Cell ratioCell(StudyRun point, Function<Ratio, String> words) {
    return Table.Cell.of(
        relative(point).map(words).orElse("n/a"), relative(point).map(Ratio::ratio));
  }

  private static Table.Cell verifyCell(StudyRun point) {
    Optional<Double> millis = point.figure(Requirement.Figure.VERIFY_MS);
    return Table.Cell.of(millis.map(value -> Text.figure(value, 0)).orElse("n/a"), millis);
  }
}
