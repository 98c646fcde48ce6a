package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.Outcome;
import gpubench.results.PackId;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The rates by size. */
public record SweepResult(List<Point> sweep, Outcome<Rate> inCache, Outcome<Knee> knee)
    implements StepResult {
  public static final String IN_CACHE = "in cache";

  private static final int BAR_WIDTH = 40;
  private static final Curve.Chart BY_DATASET =
      new Curve.Chart(
          Curve.Kind.LOGARITHMIC,
          "Rate against dataset size",
          "Dashed: the ceiling, as the rate that the memory's random reads would allow. Dotted: the"
              + " cache size that the device reports.",
          "dataset, MiB",
          "Mhash/s",
          List.of());

  private static final Curve.Chart BY_OWN_MEMORY =
      new Curve.Chart(
          Curve.Kind.LOGARITHMIC,
          "Rate against the memory of one hash",
          "Dashed: the ceiling, as the rate that the memory's random reads would allow.",
          "memory of one hash, MiB",
          HashUnit.HASH.perSecond(),
          List.of());

  /** The size shares its field with the rate's, and stays where there is no rate. */
  record Point(@JsonUnwrapped Size size, @JsonUnwrapped Outcome<Rate> rate) {
    int mib() {
      return size.datasetMib();
    }
  }

  record Size(int datasetMib) {}

  public static String nameOf(int mib) {
    return "sweep " + mib + " MiB";
  }

  public static SweepResult pending(List<Integer> sizes) {
    List<Point> points =
        sizes.stream().map(mib -> new Point(new Size(mib), Outcome.pending())).toList();
    return new SweepResult(points, Outcome.pending(), Knee.of(List.of()));
  }

  public SweepResult with(int mib, Outcome<Rate> rate) {
    List<Point> points =
        sweep.stream()
            .map(point -> point.mib() == mib ? new Point(point.size, rate) : point)
            .toList();
    return new SweepResult(points, inCache, knee);
  }

  public SweepResult withInCache(Outcome<Rate> rate) {
    return new SweepResult(sweep, rate, knee);
  }

  /** Draws the knee again, from the rates so far and the raw run's. */
  public SweepResult withKnee(Optional<Rate> raw) {
    return new SweepResult(sweep, inCache, Knee.of(everySize(raw)));
  }

  public List<Integer> sizes() {
    return sweep.stream().map(Point::mib).toList();
  }

  @Override
  public void describe(Run run, Description out) {
    rates(sweep).forEach(rate -> out.rate(nameOf(rate.datasetMib()), rate));
    out.honestRates.addAll(rates(sweep));
    out.cell(
        6,
        "sweep MiB:Mhash/s " + joined(point -> String.valueOf(point.mib()), "none"),
        joined(point -> point.mib() + ":" + point.rate.cell(Rate::text), "n/a"));
    addTheRatioOfTheEnds(out);
    describeTheCliff(run, out);
    List<Point> bySize = new ArrayList<>(sweep);
    Rate.of(inCache)
        .ifPresent(
            rate -> {
              bySize.addFirst(new Point(new Size(rate.datasetMib()), Outcome.of(rate)));
              out.rates.put(IN_CACHE, rate);
            });
    draw(bySize, out.drawing);
    addCurves(
        rates(bySize).stream().filter(rate -> rate.datasetMib() > 0).toList(),
        run.pack().usesPerHashMemory() ? 0 : run.device().cacheKib(),
        run.pack(),
        out.curves);
  }

  @Override
  public void check(Run run, FigureCheck check) {
    sweep.forEach(point -> check.rate(nameOf(point.mib()), point.rate));
    check.rate("in_cache", inCache);
    Knee found = knee.value();
    if (found != null) {
      List<Rate> drawnFrom =
          everySize(run.rate()).stream()
              .filter(rate -> found.sizesMib().contains(rate.datasetMib()))
              .toList();
      check.same(
          "knee.fall",
          found.fall(),
          drawnFrom.isEmpty() ? Double.NaN : Knee.wholeFall(drawnFrom).ratio());
    }
  }

  @Override
  public void write(StepFiles files) {
    sweep.forEach(point -> files.addFigures("sweep-" + point.mib() + ".txt", point.rate));
    files.addFigures("in-cache.txt", inCache);
  }

  /**
   * Returns the rate at every size that the run measured, smallest first: the sweep's sizes, the
   * one inside the cache, and the raw run's where the sweep lacks that size.
   */
  private List<Rate> everySize(Optional<Rate> raw) {
    Map<Integer, Rate> byMib = new TreeMap<>();
    // A hash whose own memory is not a whole number of MiB has the size 0.
    raw.filter(rate -> rate.datasetMib() > 0).ifPresent(rate -> byMib.put(rate.datasetMib(), rate));
    Rate.of(inCache).ifPresent(rate -> byMib.put(rate.datasetMib(), rate));
    rates(sweep).forEach(rate -> byMib.put(rate.datasetMib(), rate));
    return List.copyOf(byMib.values());
  }

  /** Adds the row's cell for the rate at the sweep's smallest size over that at its largest. */
  private void addTheRatioOfTheEnds(Description out) {
    String heading =
        sweep.isEmpty()
            ? "smallest over largest"
            : Text.size(sweep.getFirst().mib()) + " over " + Text.size(sweep.getLast().mib());
    List<Rate> ends =
        sweep.size() < 2 ? List.of() : rates(List.of(sweep.getFirst(), sweep.getLast()));
    String ratio =
        ends.size() < 2
            ? "n/a"
            : Text.fixed(new Fall(ends.getFirst(), ends.getLast()).ratio(), 1)
                + Rate.mark(ends.getFirst(), ends.getLast());
    out.cell(7, heading, ratio);
  }

  private void describeTheCliff(Run run, Description out) {
    List<Rate> rates = everySize(run.rate());
    if (rates.size() < 2) {
      return;
    }
    if (!rates.stream().allMatch(Rate::isTrusted)) {
      out.findings.add(
          "Nothing is concluded from the sweep, since some of its rates are unverified or"
              + " doubtful.");
      return;
    }
    Rate smallest = rates.getFirst();
    Rate largest = rates.getLast();
    if (smallest.usesPerHashMemory()) {
      out.findings.add(
          String.format(
              "With %s a hash it is %s times as fast as with %s.",
              Text.size(smallest.datasetMib()),
              Text.fixed(new Fall(smallest, largest).ratio(), 1),
              Text.size(largest.datasetMib())));
      return;
    }
    String sentences = Fall.describe(rates);
    long cacheKib = run.device().cacheKib();
    if (cacheKib > 0) {
      sentences += " The device reports a cache of " + cacheSize(cacheKib);
      List<Rate> held =
          rates.stream().filter(rate -> rate.datasetMib() * 1024L <= cacheKib).toList();
      sentences +=
          held.isEmpty()
              ? ", which holds none of these sizes."
              : ", which holds the sizes up to " + Text.size(held.getLast().datasetMib()) + ".";
    }
    out.findings.add(sentences);
  }

  private static void draw(List<Point> points, List<String> lines) {
    double top = rates(points).stream().mapToDouble(Rate::mhashPerS).max().orElse(0);
    for (Point point : top > 0 ? points : List.<Point>of()) {
      String bar =
          Rate.of(point.rate)
              .map(rate -> "█".repeat((int) Math.ceil(rate.mhashPerS() / top * BAR_WIDTH)) + " ")
              .orElse("");
      lines.add(
          String.format(
              Locale.ROOT,
              "%7d MiB %s%s",
              point.mib(),
              bar,
              point.rate.cell(rate -> rate.usesPerHashMemory() ? rate.inWords() : rate.text())));
    }
  }

  private static void addCurves(List<Rate> rates, long cacheKib, PackId pack, List<Curve> curves) {
    Curve.Chart chart = pack.usesPerHashMemory() ? BY_OWN_MEMORY : BY_DATASET;
    curves.add(
        new Curve(
                chart,
                rates.stream()
                    .map(
                        rate ->
                            new Curve.Point(rate.datasetMib(), pack.unit().of(rate.mhashPerS())))
                    .toList())
            .marked(Rate.mark(rates.toArray(Rate[]::new))));
    curves.add(
        new Curve(
            chart,
            Curve.Style.CEILING,
            ": ceiling",
            rates.stream()
                .flatMap(
                    rate ->
                        rate
                            .probed()
                            .filter(ceiling -> ceiling.fraction() > 0)
                            .map(
                                ceiling ->
                                    new Curve.Point(
                                        rate.datasetMib(),
                                        pack.unit().of(rate.mhashPerS()) / ceiling.fraction()))
                            .stream())
                .toList()));
    if (cacheKib > 0 && !rates.isEmpty()) {
      curves.add(
          new Curve(
              chart,
              Curve.Style.CACHE,
              ": cache of " + cacheSize(cacheKib),
              List.of(new Curve.Point(cacheKib / 1024.0, 0))));
    }
  }

  private static String cacheSize(long kib) {
    return kib < 1024 ? kib + " KiB" : Text.fixed(kib / 1024.0, kib % 1024 == 0 ? 0 : 1) + " MiB";
  }

  private String joined(Function<Point, String> text, String ifNone) {
    return sweep.isEmpty() ? ifNone : sweep.stream().map(text).collect(Collectors.joining(" / "));
  }

  private static List<Rate> rates(List<Point> points) {
    return points.stream().flatMap(point -> Rate.of(point.rate).stream()).toList();
  }
}
