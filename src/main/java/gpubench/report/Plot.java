package gpubench.report;

import gpubench.result.Curve;
import gpubench.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What report.js draws as one chart: bars if it has {@code categories}, and else curves. */
record Plot(
    String title,
    String caption,
    String across,
    String up,
    boolean logarithmic,
    List<String> categories,
    List<Line> curves) {
  private static final int COLOURS = 10;
  private static final int POINTS_ALONE = 512;
  private static final int POINTS_AMONG_MANY = 100;
  private static final MathContext DIGITS = new MathContext(5);

  /** {@code role} is the curve's style. Only the ten fastest runs have a {@code colour}. */
  record Line(
      String name, @Nullable Integer colour, String role, List<BigDecimal> x, List<BigDecimal> y) {}

  /** Returns those that have anything to show. */
  static List<Plot> of(Group group) {
    List<ReportedRun> runs =
        group.members().stream().filter(reported -> !reported.run().gaveWrongResults()).toList();
    return runs.stream()
        .flatMap(reported -> reported.description().curves.stream())
        .map(Curve::chart)
        .distinct()
        .sorted(Comparator.comparing(Curve.Chart::kind))
        .map(
            chart ->
                of(
                    chart,
                    chart.kind() == Curve.Kind.BARS ? runs.stream().limit(COLOURS).toList() : runs,
                    runs.size()))
        .filter(plot -> !plot.curves().isEmpty())
        .toList();
  }

  private static Plot of(Curve.Chart chart, List<ReportedRun> runs, int ofRuns) {
    List<Curve.Point> all =
        runs.stream()
            .flatMap(reported -> curves(reported, chart))
            .flatMap(curve -> curve.points().stream())
            .toList();
    double top = all.stream().mapToDouble(Curve.Point::y).max().orElse(0);
    List<Integer> usedCategories =
        IntStream.range(0, chart.categories().size())
            .filter(place -> all.stream().anyMatch(point -> point.x() == place))
            .boxed()
            .toList();
    List<Line> lines = new ArrayList<>();
    for (int place = 0; place < runs.size(); place++) {
      for (Curve curve : curves(runs.get(place), chart).toList()) {
        List<Curve.Point> points = curve.points();
        if (points.isEmpty() || (place >= COLOURS && curve.style() != Curve.Style.MEASURED)) {
          continue;
        }
        points =
            switch (chart.kind()) {
              case LOGARITHMIC ->
                  curve.style() == Curve.Style.CACHE
                      ? List.of(points.getFirst(), new Curve.Point(points.getFirst().x(), top))
                      : points;
              case TRADE_OFF -> points;
              case OVER_TIME ->
                  thinned(points, runs.size() == 1 ? POINTS_ALONE : POINTS_AMONG_MANY);
              case BARS ->
                  points.stream()
                      .map(bar -> new Curve.Point(usedCategories.indexOf((int) bar.x()), bar.y()))
                      .toList();
            };
        lines.add(
            new Line(
                runs.get(place).name() + curve.suffix(),
                place < COLOURS ? place : null,
                Text.word(curve.style()),
                rounded(points, Curve.Point::x),
                rounded(points, Curve.Point::y)));
      }
    }
    return new Plot(
        chart.title(),
        runs.size() < ofRuns ? "Of the " + COLOURS + " fastest runs." : chart.caption(),
        chart.across(),
        chart.up(),
        chart.kind() == Curve.Kind.LOGARITHMIC,
        usedCategories.stream().map(chart.categories()::get).toList(),
        lines);
  }

  private static Stream<Curve> curves(ReportedRun reported, Curve.Chart chart) {
    return reported.description().curves.stream().filter(curve -> curve.chart().equals(chart));
  }

  /** Returns the means of neighbours, where there are too many points. */
  private static List<Curve.Point> thinned(List<Curve.Point> points, int most) {
    return points.stream()
        .gather(Gatherers.windowFixed(Math.ceilDiv(points.size(), most)))
        .map(
            window ->
                new Curve.Point(
                    window.stream().mapToDouble(Curve.Point::x).average().orElseThrow(),
                    window.stream().mapToDouble(Curve.Point::y).average().orElseThrow()))
        .toList();
  }

  private static List<BigDecimal> rounded(
      List<Curve.Point> points, ToDoubleFunction<Curve.Point> coordinate) {
    return points.stream()
        .map(point -> new BigDecimal(coordinate.applyAsDouble(point), DIGITS))
        .toList();
  }
}
