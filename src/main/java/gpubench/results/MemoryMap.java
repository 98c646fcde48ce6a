package gpubench.results;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.device.DeviceInfo;
import gpubench.pack.algorithm.Algorithm;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The speed of the memory alone: the probe's random reads, by table size and width of read. */
public record MemoryMap(List<Point> points) {
  public static final List<Integer> WIDTHS =
      IntStream.iterate(Integer.BYTES, bytes -> bytes <= Algorithm.Reads.WIDEST, bytes -> 2 * bytes)
          .boxed()
          .toList();

  /** A wider read counts as free if it keeps this share of the narrowest read's rate. */
  private static final double AS_CHEAP = 0.8;

  /** {@code doubtful} says why the device's timer cannot be believed, if that is so. */
  public record Figures(
      double readsPerS, double latencyNs, String probe, @Nullable String doubtful) {}

  public record Point(int datasetMib, int readBytes, @JsonUnwrapped Outcome<Figures> outcome) {
    public Optional<Figures> trusted() {
      return outcome.figures().filter(found -> found.doubtful == null && found.readsPerS > 0);
    }

    /** Says why the point is missing or doubtful, if it is. */
    public Optional<String> warning() {
      String why = outcome.value() == null ? outcome.skipped() : outcome.value().doubtful;
      return Optional.ofNullable(why).map(reason -> "at " + Text.size(datasetMib) + ", " + reason);
    }

    // These two are only for points that have figures.
    private double millions() {
      return outcome.figures().orElseThrow().readsPerS / 1e6;
    }

    private double latencyNs() {
      return outcome.figures().orElseThrow().latencyNs;
    }
  }

  /** Returns a sentence, and a table and a chart each for the rate, bandwidth and latency. */
  public Answer answer() {
    Map<Curve.Chart, ToDoubleFunction<Point>> charts = new LinkedHashMap<>();
    charts.put(chart("Random reads by their width", "million reads/s"), Point::millions);
    charts.put(
        chart("Bandwidth by the width of a read", "GB/s"),
        point -> point.millions() * point.readBytes / 1e3);
    charts.put(chart("Latency of one chain", "ns for a read"), Point::latencyNs);
    List<List<List<String>>> tables = new ArrayList<>();
    List<Curve> curves = new ArrayList<>();
    charts.forEach(
        (chart, figure) -> {
          tables.add(table(chart.up(), figure));
          sizes().forEach(mib -> curves.add(curve(chart, mib, figure)));
        });
    return new Answer(Answer.Question.MEMORY, inWords(), tables, curves);
  }

  /** Says why points are missing or doubtful, once for each size and reason. */
  public List<String> warnings() {
    return points.stream().flatMap(point -> point.warning().stream()).distinct().toList();
  }

  private String inWords() {
    List<Integer> sizes = sizes().stream().filter(mib -> !trustedAt(mib).isEmpty()).toList();
    if (sizes.isEmpty()) {
      return "The probe gave no figure that can be trusted.";
    }
    List<Point> largest = trustedAt(sizes.getLast());
    Point narrow = largest.getFirst();
    // A wider read is never cheaper, so a slow point below the widest free one is only noise.
    Point free = narrow;
    for (Point point : largest) {
      if (point.millions() >= AS_CHEAP * narrow.millions()) {
        free = point;
      }
    }
    String sentences =
        String.format(
            "In %s, a read of %s bytes takes %s ns alone, and the device makes %s million a second."
                + " Reads of %s bytes are the widest that keep %s%% of that rate, and one of %s"
                + " bytes costs %s times as much.",
            Text.size(narrow.datasetMib),
            narrow.readBytes,
            Text.figure(narrow.latencyNs(), 0),
            Text.figure(narrow.millions(), 0),
            free.readBytes,
            Text.fixed(100 * AS_CHEAP, 0),
            largest.getLast().readBytes,
            Text.figure(narrow.millions() / largest.getLast().millions(), 1));
    Point small = trustedAt(sizes.getFirst()).getFirst();
    if (small.equals(narrow) || small.readBytes != narrow.readBytes) {
      return sentences;
    }
    String factor = Text.figure(small.millions() / narrow.millions(), 1);
    String there = " times as much there as in " + Text.size(small.datasetMib);
    return sentences + " A narrow read costs " + factor + there + ".";
  }

  /** Returns a table with a column for each size and a row for each width. */
  private List<List<String>> table(String unit, ToDoubleFunction<Point> figure) {
    List<Integer> sizes = sizes();
    Map<Integer, List<String>> rowByWidth = new TreeMap<>();
    for (Point point : points) {
      List<String> row =
          rowByWidth.computeIfAbsent(
              point.readBytes, _ -> new ArrayList<>(Collections.nCopies(1 + sizes.size(), "n/a")));
      row.set(0, point.readBytes + " bytes");
      String mark = point.warning().isPresent() ? Rate.DOUBTFUL : "";
      String cell = point.outcome.cell(_ -> Text.figure(figure.applyAsDouble(point), 0) + mark);
      row.set(1 + sizes.indexOf(point.datasetMib), cell);
    }
    List<List<String>> rows = new ArrayList<>(rowByWidth.values());
    rows.addFirst(Stream.concat(Stream.of(unit), sizes.stream().map(Text::size)).toList());
    return rows;
  }

  private Curve curve(Curve.Chart chart, int mib, ToDoubleFunction<Point> figure) {
    List<Curve.Point> line = new ArrayList<>();
    for (Point point : trustedAt(mib)) {
      line.add(new Curve.Point(point.readBytes, figure.applyAsDouble(point)));
    }
    return new Curve(chart, Curve.Style.MEASURED, " " + Text.size(mib), line);
  }

  private List<Point> trustedAt(int mib) {
    return points.stream()
        .filter(point -> point.datasetMib == mib && point.trusted().isPresent())
        .sorted(Comparator.comparingInt(Point::readBytes))
        .toList();
  }

  private List<Integer> sizes() {
    return points.stream().map(Point::datasetMib).distinct().sorted().toList();
  }

  private static Curve.Chart chart(String title, String up) {
    return new Curve.Chart(Curve.Kind.LOGARITHMIC_BY_CURVE, title, "", "bytes in a read", up);
  }

  /**
   * What the command 'memory' prints, and stores as memory.json.
   *
   * @param status one of {@link Run}'s statuses
   * @param gpubench the version that measured it. Files of older versions lack it.
   */
  public record MemoryMapFile(
      String status,
      @Nullable String error,
      DeviceInfo device,
      List<Point> points,
      List<String> warnings,
      @Nullable String gpubench) {
    public MemoryMap map() {
      return new MemoryMap(points);
    }

    /** Says why the map is unfinished, if it is, and why each point without figures has none. */
    public List<String> missingFigures() {
      List<String> sentences = new ArrayList<>();
      if (!status.equals(Run.COMPLETE)) {
        String why = status + (error == null ? "" : ": " + error.lines().findFirst().orElse(""));
        sentences.add("the map is unfinished (" + why + "), and is shown as far as it got.");
      }
      List<Point> missing = new ArrayList<>(points);
      missing.removeIf(point -> point.outcome().value() != null);
      sentences.addAll(new MemoryMap(missing).warnings());
      return sentences;
    }

    /** Returns all that a reader should know, the missing figures included. */
    public List<String> allWarnings() {
      return Stream.concat(missingFigures().stream(), warnings.stream()).distinct().toList();
    }
  }

  /** The memory map of {@code --memory}, or null for a run without that option. */
  public record MemoryResult(@Nullable MemoryMap memory) implements StepResult {
    @Override
    public void describe(Run run, List<Description.Part> out) {
      if (memory != null) {
        memory.answer().addTo(out);
      }
    }

    @Override
    public void write(StepFiles files) {
      if (memory != null) {
        Answer answer = memory.answer();
        for (List<List<String>> table : answer.tables()) {
          Markdown.table(table).forEach(line -> files.add("memory.txt", line));
          files.add("memory.txt", "");
        }
        memory.warnings().forEach(warning -> files.add("memory.txt", warning));
        files.add("memory.txt", answer.sentence());
      }
    }
  }
}
