package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Ceiling;
import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import gpubench.results.step.Fall.Knee;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * The honest kernel's rate at each dataset size of the sweep.
 *
 * @param inCache one more rate, at a size that fits well inside the device's last-level cache
 */
public record SweepResult(List<SizeRate> sweep, Outcome<Rate> inCache, Outcome<Knee> knee)
    implements StepResult {
  public static final String IN_CACHE = "in cache";
  private static final int BAR_WIDTH = 40;
  private static final String CEILING_CAPTION =
      "Dashed: the ceiling, as the rate that the memory's random reads would allow.";
  private static final String CACHE_CAPTION = " Dotted: the size of the device's last-level cache.";

  /** Both parts share the JSON field dataset_mib, so that a size without a rate has it too. */
  record SizeRate(@JsonUnwrapped DatasetSize size, @JsonUnwrapped Outcome<Rate> rate) {
    static SizeRate of(int mib, Outcome<Rate> rate) {
      return new SizeRate(new DatasetSize(mib), rate);
    }

    int mib() {
      return size.datasetMib;
    }
  }

  record DatasetSize(int datasetMib) {}

  public static String nameOf(int mib) {
    return "sweep " + mib + " MiB";
  }

  public static SweepResult pending(List<Integer> sizes) {
    List<SizeRate> points = sizes.stream().map(mib -> SizeRate.of(mib, Outcome.pending())).toList();
    return new SweepResult(points, Outcome.pending(), Knee.of(List.of()));
  }

  public SweepResult with(int mib, Outcome<Rate> rate) {
    List<SizeRate> points =
        sweep.stream().map(point -> point.mib() == mib ? SizeRate.of(mib, rate) : point).toList();
    return new SweepResult(points, inCache, knee);
  }

  public SweepResult withInCache(Outcome<Rate> rate) {
    return new SweepResult(sweep, rate, knee);
  }

  /** Finds the knee again, from the rates so far and the raw run's. */
  public SweepResult withKnee(Optional<Rate> raw) {
    return new SweepResult(sweep, inCache, Knee.of(everySize(raw)));
  }

  public List<Integer> sizes() {
    return sweep.stream().map(SizeRate::mib).toList();
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    StringJoiner sizes = new StringJoiner(" / ").setEmptyValue("none");
    StringJoiner cells = new StringJoiner(" / ").setEmptyValue("n/a");
    for (SizeRate point : sweep) {
      String name = nameOf(point.mib());
      sizes.add(String.valueOf(point.mib()));
      cells.add(point.mib() + ":" + point.rate.cell(Rate::text));
      out.add(Metric.ofRate(Tag.SWEEP_RATE, point.rate).labelled(name));
      Rate.of(point.rate).ifPresent(rate -> out.add(new Description.TimedRate(name, rate, true)));
    }
    Metric whole = Metric.ofText(Tag.SWEEP, "sweep MiB:Mhash/s " + sizes, cells.toString());
    out.add(whole.saying(cliffInWords(run)));
    out.add(ratioOfTheEnds());
    List<SizeRate> bySize = new ArrayList<>(sweep);
    Rate cached = Rate.of(inCache).orElse(null);
    if (cached != null) {
      bySize.addFirst(SizeRate.of(cached.datasetMib(), inCache));
      out.add(new Description.TimedRate(IN_CACHE, cached, false));
    }
    addBars(bySize, out);
    addCurves(rates(bySize).stream().filter(rate -> rate.datasetMib() > 0).toList(), run, out);
  }

  @Override
  public void check(Run run, FigureCheck check) {
    sweep.forEach(point -> check.rate(nameOf(point.mib()), point.rate.value()));
    check.rate("in_cache", inCache.value());
    Knee found = knee.value();
    if (found != null) {
      List<Rate> used = new ArrayList<>(everySize(run.rate()));
      used.removeIf(rate -> !found.sizesMib().contains(rate.datasetMib()));
      double fall = used.isEmpty() ? Double.NaN : Fall.whole(used).ratio();
      check.same("knee.fall", found.fall(), fall);
    }
  }

  @Override
  public void write(StepFiles files) {
    sweep.forEach(point -> files.addFigures("sweep-" + point.mib() + ".txt", point.rate));
    files.addFigures("in-cache.txt", inCache);
  }

  /**
   * Returns the rate at every size that the run measured, smallest first: the sweep's sizes, the
   * size inside the device's cache, and the raw run's if the sweep lacks that size.
   */
  private List<Rate> everySize(Optional<Rate> raw) {
    Map<Integer, Rate> byMib = new TreeMap<>();
    // A hash whose own memory is not a whole number of MiB has the size 0.
    raw.filter(rate -> rate.datasetMib() > 0).ifPresent(rate -> byMib.put(rate.datasetMib(), rate));
    Rate.of(inCache).ifPresent(rate -> byMib.put(rate.datasetMib(), rate));
    rates(sweep).forEach(rate -> byMib.put(rate.datasetMib(), rate));
    return List.copyOf(byMib.values());
  }

  private Metric ratioOfTheEnds() {
    if (sweep.isEmpty()) {
      return Metric.of(Tag.SWEEP_RATIO, null).labelled("smallest over largest");
    }
    String label = Text.size(sweep.getFirst().mib()) + " over " + Text.size(sweep.getLast().mib());
    List<Rate> ends = rates(List.of(sweep.getFirst(), sweep.getLast()));
    if (sweep.size() < 2 || ends.size() < 2) {
      return Metric.of(Tag.SWEEP_RATIO, null).labelled(label);
    }
    double ratio = new Fall(ends.getFirst(), ends.getLast()).ratio();
    String mark = Rate.mark(ends.getFirst(), ends.getLast());
    String cell = Text.fixed(ratio, 1) + mark;
    return Metric.of(Tag.SWEEP_RATIO, ratio).labelled(label).marked(mark).shownAs(cell);
  }

  /** Says how the rate falls with the size. Returns "" if the run measured only one size. */
  private String cliffInWords(Run run) {
    List<Rate> rates = everySize(run.rate());
    if (rates.size() < 2) {
      return "";
    }
    if (!rates.stream().allMatch(Rate::isTrusted)) {
      return "Nothing is concluded from the sweep, since some of its rates are unverified or"
          + " doubtful.";
    }
    if (rates.getFirst().usesPerHashMemory()) {
      String factor = Text.fixed(new Fall(rates.getFirst(), rates.getLast()).ratio(), 1);
      String small = "With " + Text.size(rates.getFirst().datasetMib()) + " a hash";
      String large = "with " + Text.size(rates.getLast().datasetMib());
      return small + " it is " + factor + " times as fast as " + large + ".";
    }
    long cacheKib = run.device().cacheKib();
    if (cacheKib <= 0) {
      return Fall.describe(rates);
    }
    String held = "none of these sizes";
    for (Rate rate : rates) {
      if (rate.datasetMib() * 1024L <= cacheKib) {
        held = "the sizes up to " + Text.size(rate.datasetMib());
      }
    }
    return String.format(
        "%s The device reports a last-level cache of %s, which holds %s.",
        Fall.describe(rates), cacheSize(cacheKib), held);
  }

  private static void addBars(List<SizeRate> points, List<Description.Part> out) {
    double top = rates(points).stream().mapToDouble(Rate::mhashPerS).max().orElse(0);
    if (top == 0) {
      return;
    }
    for (SizeRate point : points) {
      String line =
          point.rate.cell(rate -> rate.usesPerHashMemory() ? rate.inWords() : rate.text());
      Rate rate = Rate.of(point.rate).orElse(null);
      if (rate != null) {
        int length = (int) Math.ceil(rate.mhashPerS() / top * BAR_WIDTH);
        line = "█".repeat(length) + " " + line;
      }
      out.add(Metric.ofText(Tag.SWEEP_BAR, point.mib() + " MiB", line));
    }
  }

  private static void addCurves(List<Rate> rates, Run run, List<Description.Part> out) {
    boolean perHash = run.pack().usesPerHashMemory();
    String title = "Rate against " + (perHash ? "the memory of one hash" : "dataset size");
    String caption = perHash ? CEILING_CAPTION : CEILING_CAPTION + CACHE_CAPTION;
    String across = perHash ? "memory of one hash, MiB" : "dataset, MiB";
    String up = run.pack().unit().perSecond();
    Curve.Chart chart = new Curve.Chart(Curve.Kind.LOGARITHMIC, title, caption, across, up);
    List<Curve.Point> measured = new ArrayList<>();
    List<Curve.Point> ceilings = new ArrayList<>();
    for (Rate rate : rates) {
      double height = run.pack().unit().of(rate.mhashPerS());
      measured.add(new Curve.Point(rate.datasetMib(), height));
      Ceiling ceiling = rate.probed().orElse(null);
      if (ceiling != null && ceiling.fraction() > 0) {
        ceilings.add(new Curve.Point(rate.datasetMib(), height / ceiling.fraction()));
      }
    }
    out.add(new Curve(chart, measured).marked(Rate.mark(rates.toArray(Rate[]::new))));
    out.add(new Curve(chart, Curve.Style.CEILING, ": ceiling", ceilings));
    long cacheKib = run.device().cacheKib();
    if (cacheKib > 0 && !rates.isEmpty() && !perHash) {
      List<Curve.Point> size = List.of(new Curve.Point(cacheKib / 1024.0, 0));
      String suffix = ": device cache of " + cacheSize(cacheKib);
      out.add(new Curve(chart, Curve.Style.CACHE, suffix, size));
    }
  }

  private static String cacheSize(long kib) {
    return kib < 1024 ? kib + " KiB" : Text.fixed(kib / 1024.0, kib % 1024 == 0 ? 0 : 1) + " MiB";
  }

  private static List<Rate> rates(List<SizeRate> points) {
    return points.stream().flatMap(point -> Rate.of(point.rate).stream()).toList();
  }
}
