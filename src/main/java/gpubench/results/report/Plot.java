package gpubench.results.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Curve;
import gpubench.stats.Ratio;
import gpubench.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data of one chart, which report.js draws: a row for each interval if it has those, or bars if
 * it has categories, and else curves.
 */
record Plot(
    String title,
    String caption,
    String across,
    String up,
    boolean logarithmic,
    List<String> categories,
    List<DrawnCurve> curves,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Interval> intervals) {
  private static final int COLOURS = 10;
  private static final int POINTS_ALONE = 512;
  private static final int POINTS_AMONG_MANY = 100;
  private static final MathContext DIGITS = new MathContext(5);

  /** {@code role} is the curve's style. Only the ten fastest runs have a {@code colour}. */
  record DrawnCurve(
      String name, @Nullable Integer colour, String role, List<BigDecimal> x, List<BigDecimal> y) {}

  /** A named ratio with its interval. A {@code faint} one is drawn in grey. */
  record Interval(String name, @JsonUnwrapped Ratio ratio, boolean faint) {}

  /** The curves of one run or card, under its name. */
  record Series(String name, List<Curve> curves) {
    List<Curve> in(Curve.Chart chart) {
      return curves.stream()
          .filter(curve -> curve.chart().equals(chart) && !curve.points().isEmpty())
          .toList();
    }
  }

  static Plot ofIntervals(String title, String caption, List<Interval> intervals) {
    return new Plot(title, caption, "ratio", "", false, List.of(), List.of(), intervals);
  }

  /** Returns a plot for each chart in which any of the series has points. */
  static List<Plot> of(List<Series> all) {
    Set<Curve.Chart> charts = new LinkedHashSet<>();
    all.forEach(series -> series.curves.forEach(curve -> charts.add(curve.chart())));
    Stream<Curve.Chart> byKind = charts.stream().sorted(Comparator.comparing(Curve.Chart::kind));
    return byKind.map(chart -> of(chart, all)).filter(plot -> !plot.curves.isEmpty()).toList();
  }

  private static Plot of(Curve.Chart chart, List<Series> all) {
    Curve.Kind kind = chart.kind();
    List<Series> runs = kind == Curve.Kind.BARS ? all.stream().limit(COLOURS).toList() : all;
    List<Curve.Point> everyPoint = new ArrayList<>();
    runs.forEach(series -> series.in(chart).forEach(curve -> everyPoint.addAll(curve.points())));
    double top = everyPoint.stream().mapToDouble(Curve.Point::y).max().orElse(0);
    List<Integer> usedCategories =
        IntStream.range(0, chart.categories().size())
            .filter(index -> everyPoint.stream().anyMatch(point -> point.x() == index))
            .boxed()
            .toList();
    List<DrawnCurve> drawn = new ArrayList<>();
    for (int rank = 0; rank < runs.size(); rank++) {
      for (Curve curve : runs.get(rank).in(chart)) {
        int colour = kind == Curve.Kind.LOGARITHMIC_BY_CURVE ? drawn.size() : rank;
        if (colour >= COLOURS && curve.style() != Curve.Style.MEASURED) {
          continue;
        }
        List<Curve.Point> points = new ArrayList<>(curve.points());
        if (curve.style() == Curve.Style.CACHE) {
          points.add(new Curve.Point(points.getFirst().x(), top));
        } else if (kind == Curve.Kind.OVER_TIME) {
          points = thinned(points, runs.size() == 1 ? POINTS_ALONE : POINTS_AMONG_MANY);
        } else if (kind == Curve.Kind.BARS) {
          points.replaceAll(bar -> new Curve.Point(usedCategories.indexOf((int) bar.x()), bar.y()));
        }
        drawn.add(
            new DrawnCurve(
                (runs.get(rank).name() + curve.suffix()).strip(),
                colour < COLOURS ? colour : null,
                Text.word(curve.style()),
                points.stream().map(point -> new BigDecimal(point.x(), DIGITS)).toList(),
                points.stream().map(point -> new BigDecimal(point.y(), DIGITS)).toList()));
      }
    }
    return new Plot(
        chart.title(),
        runs.size() < all.size() ? "Of the " + COLOURS + " fastest runs." : chart.caption(),
        chart.across(),
        chart.up(),
        kind == Curve.Kind.LOGARITHMIC || kind == Curve.Kind.LOGARITHMIC_BY_CURVE,
        usedCategories.stream().map(chart.categories()::get).toList(),
        drawn,
        List.of());
  }

  /** Averages neighbouring points, so that at most {@code most} are left. */
  private static List<Curve.Point> thinned(List<Curve.Point> points, int most) {
    var windows = points.stream().gather(Gatherers.windowFixed(Math.ceilDiv(points.size(), most)));
    return windows.map(Plot::mean).toList();
  }

  private static Curve.Point mean(List<Curve.Point> points) {
    return new Curve.Point(
        points.stream().mapToDouble(Curve.Point::x).average().orElseThrow(),
        points.stream().mapToDouble(Curve.Point::y).average().orElseThrow());
  }
}
