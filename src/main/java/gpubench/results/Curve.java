package gpubench.results;

import java.util.List;

/** One run's line in a chart. {@code suffix} follows the run's name in the legend. */
public record Curve(Chart chart, Style style, String suffix, List<Point> points) {
  /** With {@code categories}, a point's x is its place among them. */
  public record Chart(
      Kind kind, String title, String caption, String across, String up, List<String> categories) {}

  /** In the order in which the page shows the charts. */
  public enum Kind {
    LOGARITHMIC,
    /** Logarithmic too, with a colour for each curve and not for each run. */
    LOGARITHMIC_BY_CURVE,
    LINEAR,
    OVER_TIME,
    BARS
  }

  /** A {@code CACHE} is an upright line at its one point's x. */
  public enum Style {
    MEASURED,
    CEILING,
    CACHE
  }

  public record Point(double x, double y) {}

  public Curve(Chart chart, List<Point> points) {
    this(chart, Style.MEASURED, "", points);
  }

  public Curve marked(String mark) {
    return new Curve(chart, style, (suffix + " " + mark).stripTrailing(), points);
  }
}
