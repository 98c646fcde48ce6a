package gpubench.report;

import gpubench.stats.TimeSeries;
import gpubench.stored.RunResult;
import gpubench.telemetry.Telemetry;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one chart shows. report.js draws it. With {@code categories} it has bars, and otherwise
 * curves.
 */
record Plot(
    String title,
    String caption,
    String across,
    String up,
    boolean logarithmic,
    List<String> categories,
    List<Curve> curves) {
  private static final int COLOURS = 10;
  private static final int POINTS_ALONE = 512;
  private static final int POINTS_AMONG_MANY = 100;
  private static final MathContext DIGITS = new MathContext(5);

  /**
   * {@code role} is "measured", "ceiling" or "cache". A run has the same {@code colour} in every
   * plot, or none beyond the tenth.
   */
  record Curve(
      String name, @Nullable Integer colour, String role, List<BigDecimal> x, List<BigDecimal> y) {}

  private record Point(double x, double y) {}

  /** Those that have anything to show. */
  static List<Plot> of(Group group) {
    List<ReportedRun> runs =
        group.members().stream().filter(reported -> !reported.run().gaveWrongResults()).toList();
    return Stream.of(
            sweep(runs),
            overTime("Rate over time", "Mhash/s", runs, run -> ratePoints(run.raw().series())),
            overTime("Power", "watts", runs, run -> sensor(run, Telemetry.Sample::watts)),
            overTime("Core clock", "MHz", runs, run -> sensor(run, Telemetry.Sample::coreMhz)),
            overTime("Memory clock", "MHz", runs, run -> sensor(run, Telemetry.Sample::memoryMhz)),
            compiles(runs))
        .filter(plot -> !plot.curves().isEmpty())
        .toList();
  }

  private static Plot sweep(List<ReportedRun> runs) {
    List<Curve> curves = new ArrayList<>();
    double top =
        runs.stream()
            .flatMap(reported -> reported.run().bySize().stream())
            .mapToDouble(point -> Math.max(point.mhashPerS(), ceiling(point)))
            .max()
            .orElse(0);
    for (int place = 0; place < runs.size(); place++) {
      ReportedRun reported = runs.get(place);
      List<RunResult.Rate> sweep =
          reported.run().bySize().stream()
              .filter(point -> point.isMeasured() && point.datasetMib() > 0)
              .toList();
      add(
          curves,
          reported.name(),
          place,
          "measured",
          sweep.stream().map(point -> new Point(point.datasetMib(), point.mhashPerS())).toList());
      if (place < COLOURS && !sweep.isEmpty()) {
        add(
            curves,
            reported.name() + ": ceiling",
            place,
            "ceiling",
            sweep.stream()
                .filter(point -> ceiling(point) > 0)
                .map(point -> new Point(point.datasetMib(), ceiling(point)))
                .toList());
        double cacheMib = reported.run().lastCacheKib() / 1024.0;
        add(
            curves,
            reported.name() + ": cache of " + Verdict.cacheSize(reported.run()),
            place,
            "cache",
            cacheMib > 0 ? List.of(new Point(cacheMib, 0), new Point(cacheMib, top)) : List.of());
      }
    }
    return new Plot(
        "Rate against dataset size",
        "Dashed: the ceiling, as the rate that the memory's random reads would allow. Dotted: the"
            + " cache size that the device reports.",
        "dataset, MiB",
        "Mhash/s",
        true,
        List.of(),
        curves);
  }

  private static double ceiling(RunResult.Rate point) {
    return point.ceiling().fraction() > 0 ? point.mhashPerS() / point.ceiling().fraction() : 0;
  }

  private static Plot overTime(
      String title, String unit, List<ReportedRun> runs, Function<RunResult, List<Point>> points) {
    List<Curve> curves = new ArrayList<>();
    for (int place = 0; place < runs.size(); place++) {
      add(
          curves,
          runs.get(place).name(),
          place,
          "measured",
          thinned(
              points.apply(runs.get(place).run()),
              runs.size() == 1 ? POINTS_ALONE : POINTS_AMONG_MANY));
    }
    return new Plot(title, "", "seconds of the raw run", unit, false, List.of(), curves);
  }

  private static Plot compiles(List<ReportedRun> runs) {
    List<ReportedRun> shown = runs.subList(0, Math.min(COLOURS, runs.size()));
    List<String> compilers =
        RunResult.COMPILERS.stream()
            .filter(
                compiler ->
                    shown.stream()
                        .anyMatch(reported -> reported.run().compile(compiler).isPresent()))
            .toList();
    List<Curve> bars = new ArrayList<>();
    for (int place = 0; place < shown.size(); place++) {
      RunResult run = shown.get(place).run();
      add(
          bars,
          shown.get(place).name(),
          place,
          "measured",
          compilers.stream()
              .flatMap(
                  compiler ->
                      run
                          .compile(compiler)
                          .map(timing -> new Point(compilers.indexOf(compiler), timing.medianMs()))
                          .stream())
              .toList());
    }
    return new Plot(
        "Cold compile times",
        shown.size() < runs.size() ? "Of the " + COLOURS + " fastest runs." : "",
        "compiler",
        "median ms",
        false,
        compilers,
        bars);
  }

  private static List<Point> ratePoints(TimeSeries.Points series) {
    List<Point> points = new ArrayList<>();
    double elapsed = 0;
    for (int i = 0; i < Math.min(series.seconds().size(), series.mhashPerS().size()); i++) {
      elapsed += series.seconds().get(i);
      points.add(new Point(elapsed, series.mhashPerS().get(i)));
    }
    return points;
  }

  private static List<Point> sensor(
      RunResult run, Function<Telemetry.Sample, @Nullable Double> reading) {
    return run.telemetry().series().stream()
        .flatMap(
            sample ->
                Stream.ofNullable(reading.apply(sample))
                    .map(value -> new Point(sample.seconds(), value)))
        .toList();
  }

  /** The means of neighbours, where there are too many. */
  private static List<Point> thinned(List<Point> points, int most) {
    return points.stream()
        .gather(Gatherers.windowFixed(Math.max(1, Math.ceilDiv(points.size(), most))))
        .map(
            window ->
                new Point(
                    window.stream().mapToDouble(Point::x).average().orElseThrow(),
                    window.stream().mapToDouble(Point::y).average().orElseThrow()))
        .toList();
  }

  private static void add(
      List<Curve> curves, String name, int place, String role, List<Point> points) {
    if (!points.isEmpty()) {
      curves.add(
          new Curve(
              name,
              place < COLOURS ? place : null,
              role,
              rounded(points, Point::x),
              rounded(points, Point::y)));
    }
  }

  private static List<BigDecimal> rounded(List<Point> points, ToDoubleFunction<Point> coordinate) {
    return points.stream()
        .map(point -> new BigDecimal(coordinate.applyAsDouble(point), DIGITS))
        .toList();
  }
}
