package gpubench.results.report;

import gpubench.results.Curve;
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

  /** The curves of one run or card, under its name. */
  record Series(String name, List<Curve> curves) {
    Stream<Curve> in(Curve.Chart chart) {
      return curves.stream()
          .filter(curve -> curve.chart().equals(chart) && !curve.points().isEmpty());
    }
  }

  static List<Plot> of(Group group, boolean withAnswers) {
    return of(
        group.members().stream()
            .filter(reported -> !reported.run().gaveWrongResults())
            .map(
                reported -> {
                  List<Curve> curves = new ArrayList<>(reported.description().curves);
                  if (!withAnswers) {
                    reported
                        .description()
                        .answers
                        .values()
                        .forEach(answer -> curves.removeAll(answer.curves()));
                  }
                  return new Series(group.nameOf(reported), curves);
                })
            .toList());
  }

  /** Returns the plots that have anything to show. */
  static List<Plot> of(List<Series> all) {
    return all.stream()
        .flatMap(series -> series.curves.stream())
        .map(Curve::chart)
        .distinct()
        .sorted(Comparator.comparing(Curve.Chart::kind))
        .map(
            chart ->
                of(
                    chart,
                    chart.kind() == Curve.Kind.BARS ? all.stream().limit(COLOURS).toList() : all,
                    all.size()))
        .filter(plot -> !plot.curves().isEmpty())
        .toList();
  }

  private static Plot of(Curve.Chart chart, List<Series> runs, int ofRuns) {
    List<Curve.Point> all =
        runs.stream()
            .flatMap(series -> series.in(chart))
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
      for (Curve curve : runs.get(place).in(chart).toList()) {
        int colour = chart.kind() == Curve.Kind.LOGARITHMIC_BY_CURVE ? lines.size() : place;
        if (colour >= COLOURS && curve.style() != Curve.Style.MEASURED) {
          continue;
        }
        List<Curve.Point> points = curve.points();
        points =
            switch (chart.kind()) {
              case LOGARITHMIC ->
                  curve.style() == Curve.Style.CACHE
                      ? List.of(points.getFirst(), new Curve.Point(points.getFirst().x(), top))
                      : points;
              case LOGARITHMIC_BY_CURVE, LINEAR -> points;
              case OVER_TIME ->
                  thinned(points, runs.size() == 1 ? POINTS_ALONE : POINTS_AMONG_MANY);
              case BARS ->
                  points.stream()
                      .map(bar -> new Curve.Point(usedCategories.indexOf((int) bar.x()), bar.y()))
                      .toList();
            };
        lines.add(
            new Line(
                (runs.get(place).name() + curve.suffix()).strip(),
                colour < COLOURS ? colour : null,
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
        chart.kind() == Curve.Kind.LOGARITHMIC || chart.kind() == Curve.Kind.LOGARITHMIC_BY_CURVE,
        usedCategories.stream().map(chart.categories()::get).toList(),
        lines);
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
