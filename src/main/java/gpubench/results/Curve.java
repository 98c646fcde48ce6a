package gpubench.results;

import java.util.List;

/** One run's line in a chart. In the legend, {@code suffix} follows the run's name. */
public record Curve(Chart chart, Style style, String suffix, List<Point> points)
    implements Description.Part {
  /** Curves with equal charts are drawn together. For bars, x is an index into the categories. */
  public record Chart(
      Kind kind, String title, String caption, String across, String up, List<String> categories) {
    public Chart(Kind kind, String title, String caption, String across, String up) {
      this(kind, title, caption, across, up, List.of());
    }
  }

  /** The kinds of chart, in the order in which a page shows them. */
  public enum Kind {
    LOGARITHMIC,
    /** Like {@code LOGARITHMIC}, but with a colour for each curve instead of each run. */
    LOGARITHMIC_BY_CURVE,
    LINEAR,
    OVER_TIME,
    BARS
  }

  /** A solid line, a dashed one, or a dotted vertical line at the size of the device's cache. */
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
