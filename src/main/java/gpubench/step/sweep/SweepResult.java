package gpubench.step.sweep;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.result.Curve;
import gpubench.result.Description;
import gpubench.result.FigureCheck;
import gpubench.result.Outcome;
import gpubench.result.PackId;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StepFiles;
import gpubench.result.StepResult;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rates by size. Files of the first release have no {@code inCache}. */
record SweepResult(List<Point> sweep, @Nullable Outcome<Rate> inCache, Outcome<Knee> knee)
    implements StepResult {
  static final String IN_CACHE = "in cache";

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

  static String nameOf(int mib) {
    return "sweep " + mib + " MiB";
  }

  static SweepResult pending(List<Integer> sizes) {
    List<Point> points =
        sizes.stream().map(mib -> new Point(new Size(mib), Outcome.pending())).toList();
    return new SweepResult(points, Outcome.pending(), Knee.of(List.of()));
  }

  SweepResult with(int mib, Outcome<Rate> rate) {
    List<Point> points =
        sweep.stream()
            .map(point -> point.mib() == mib ? new Point(point.size, rate) : point)
            .toList();
    return new SweepResult(points, inCache, Knee.of(rates(points)));
  }

  SweepResult withInCache(Outcome<Rate> rate) {
    return new SweepResult(sweep, rate, knee);
  }

  List<Integer> sizes() {
    return sweep.stream().map(Point::mib).toList();
  }

  @Override
  public void describe(Run run, Description out) {
    rates(sweep).forEach(rate -> out.rate(nameOf(rate.datasetMib()), rate));
    out.cell(
        6,
        "sweep MiB:Mhash/s " + joined(point -> String.valueOf(point.mib()), "none"),
        joined(point -> point.mib() + ":" + point.rate.cell(Rate::text), "n/a"));
    describeTheCliff(run, out);
    List<Point> bySize = new ArrayList<>(sweep);
    Optional.ofNullable(inCache)
        .flatMap(Rate::of)
        .ifPresent(
            rate -> {
              bySize.addFirst(new Point(new Size(rate.datasetMib()), Outcome.of(rate)));
              out.rates.put(IN_CACHE, rate);
              run.rate()
                  .filter(main -> main.isTrusted() && rate.isTrusted())
                  .ifPresent(
                      main ->
                          out.findings.add(
                              String.format(
                                  "Inside the cache, at %s, it is %s times as fast as at %s.",
                                  Text.size(rate.datasetMib()),
                                  Text.fixed(rate.mhashPerS() / main.mhashPerS(), 1),
                                  Text.size(run.datasetMib()))));
            });
    draw(bySize, out.drawing);
    addCurves(
        rates(bySize).stream().filter(rate -> rate.datasetMib() > 0).toList(),
        run.pack().bytesPerHash() == null ? lastCacheKib(run.device()) : 0,
        run.pack(),
        out.curves);
  }

  @Override
  public void check(Run run, FigureCheck check) {
    sweep.forEach(point -> check.rate(nameOf(point.mib()), point.rate));
    Optional.ofNullable(inCache).ifPresent(rate -> check.rate("in_cache", rate));
    knee.figures()
        .filter(_ -> !rates(sweep).isEmpty())
        .ifPresent(found -> check.same("knee.fall", found.fall(), Knee.fallOf(rates(sweep))));
  }

  @Override
  public void write(StepFiles files) {
    sweep.forEach(point -> files.addFigures("sweep-" + point.mib() + ".txt", point.rate));
    Optional.ofNullable(inCache).ifPresent(rate -> files.addFigures("in-cache.txt", rate));
  }

  /** The cliff is the rate at the smallest size over that at the largest. */
  private void describeTheCliff(Run run, Description out) {
    String heading =
        sweep.isEmpty()
            ? "smallest over largest"
            : Text.size(sweep.getFirst().mib()) + " over " + Text.size(sweep.getLast().mib());
    List<Rate> ends =
        sweep.size() < 2 ? List.of() : rates(List.of(sweep.getFirst(), sweep.getLast()));
    if (ends.size() < 2) {
      out.cell(7, heading, "n/a");
      return;
    }
    Rate first = ends.getFirst();
    Rate last = ends.getLast();
    String cliff = Text.fixed(first.mhashPerS() / last.mhashPerS(), 1);
    out.cell(7, heading, cliff + Rate.mark(first, last));
    if (!first.isTrusted() || !last.isTrusted()) {
      return;
    }
    if (first.inFlight() != null) {
      out.findings.add(
          String.format(
              "With %s a hash it is %s times as fast as with %s.",
              Text.size(first.datasetMib()), cliff, Text.size(last.datasetMib())));
      return;
    }
    long cacheKib = lastCacheKib(run.device());
    String verdict =
        first.mhashPerS() < Knee.NOTABLE_FALL * last.mhashPerS()
            ? "No cliff"
            : first.isClearlyAbove(last) ? "The cliff" : "No cliff beyond the noise";
    out.findings.add(
        String.format(
                "%s: at %s it is %s times as fast as at %s.",
                verdict, Text.size(first.datasetMib()), cliff, Text.size(last.datasetMib()))
            + (cacheKib <= 0
                ? ""
                : " The device reports a cache of "
                    + cacheSize(cacheKib)
                    + (first.datasetMib() * 1024L > cacheKib
                        ? ", which holds neither size."
                        : ".")));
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
              point.rate.cell(rate -> rate.inFlight() == null ? rate.text() : rate.inWords())));
    }
  }

  private static void addCurves(List<Rate> rates, long cacheKib, PackId pack, List<Curve> curves) {
    Curve.Chart chart = pack.bytesPerHash() == null ? BY_DATASET : BY_OWN_MEMORY;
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

  /** Returns 0 if unknown. The first release stored an OpenCL GPU's first-level cache here. */
  private long lastCacheKib(DeviceInfo device) {
    return inCache == null
            && device.lane() == Lane.Name.OPENCL
            && device.kind() == DeviceInfo.Kind.GPU
        ? 0
        : device.cacheKib();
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
