package gpubench.results;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.pack.algorithm.Algorithm;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the probe finds with no hash: random reads of each width in tables of each size. */
public record MemoryMap(List<Point> points) {
  public static final List<Integer> WIDTHS =
      IntStream.iterate(Integer.BYTES, bytes -> bytes <= Algorithm.Reads.WIDEST, bytes -> 2 * bytes)
          .boxed()
          .toList();
  // Reads that keep this share of the narrowest one's rate count as no dearer.
  private static final double AS_CHEAP = 0.8;
  private static final Curve.Chart READS =
      chart("Random reads by their width", "bytes in a read", "million reads/s");
  private static final Curve.Chart BYTES =
      chart("Bandwidth by the width of a read", "bytes in a read", "GB/s");
  private static final Curve.Chart LATENCY =
      chart("Latency of one chain", "bytes in a read", "ns for a read");

  /** {@code doubtful} says why the device's timer cannot be believed, if so. */
  public record Figures(
      double readsPerS, double latencyNs, String probe, @Nullable String doubtful) {}

  public record Point(int datasetMib, int readBytes, @JsonUnwrapped Outcome<Figures> outcome) {
    public Optional<Figures> trusted() {
      return outcome.figures().filter(found -> found.doubtful == null && found.readsPerS > 0);
    }

    double millions() {
      return outcome.figures().map(Figures::readsPerS).orElse(0.0) / 1e6;
    }

    double gbPerS() {
      return millions() * readBytes / 1e3;
    }

    double latencyNs() {
      return outcome.figures().map(Figures::latencyNs).orElse(0.0);
    }
  }

  public Answer answer() {
    return new Answer(
        inWords(),
        List.of(
            table(READS, Point::millions),
            table(BYTES, Point::gbPerS),
            table(LATENCY, Point::latencyNs)),
        Stream.of(
                curves(READS, Point::millions),
                curves(BYTES, Point::gbPerS),
                curves(LATENCY, Point::latencyNs))
            .flatMap(List::stream)
            .toList());
  }

  /** Says why each point is missing or marked, once for each reason. */
  public List<String> warnings() {
    return points.stream()
        .flatMap(
            point ->
                Stream.ofNullable(
                        point
                            .outcome
                            .figures()
                            .map(Figures::doubtful)
                            .orElse(point.outcome.skipped()))
                    .map(why -> "at " + Text.size(point.datasetMib) + ", " + why))
        .distinct()
        .toList();
  }

  private String inWords() {
    List<Integer> sizes = sizes().stream().filter(mib -> !trustedAt(mib).isEmpty()).toList();
    if (sizes.isEmpty()) {
      return "The probe gave no figure that can be trusted.";
    }
    List<Point> largest = trustedAt(sizes.getLast());
    Point narrow = largest.getFirst();
    // A wider read is never cheaper, so a low point below this width is noise and does not count.
    Point free =
        largest.stream()
            .filter(point -> point.millions() >= AS_CHEAP * narrow.millions())
            .toList()
            .getLast();
    Point small = trustedAt(sizes.getFirst()).getFirst();
    return String.format(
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
            Text.figure(narrow.millions() / largest.getLast().millions(), 1))
        + (small.equals(narrow) || small.readBytes != narrow.readBytes
            ? ""
            : String.format(
                " A narrow read costs %s times as much there as in %s.",
                Text.figure(small.millions() / narrow.millions(), 1), Text.size(small.datasetMib)));
  }

  private List<List<String>> table(Curve.Chart chart, ToDoubleFunction<Point> figure) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(Stream.concat(Stream.of(chart.up()), sizes().stream().map(Text::size)).toList());
    for (int width : points.stream().map(Point::readBytes).distinct().sorted().toList()) {
      rows.add(
          Stream.concat(
                  Stream.of(width + " bytes"),
                  sizes().stream().map(mib -> cell(mib, width, figure)))
              .toList());
    }
    return rows;
  }

  private String cell(int mib, int width, ToDoubleFunction<Point> figure) {
    return points.stream()
        .filter(point -> point.datasetMib == mib && point.readBytes == width)
        .map(
            point ->
                point.outcome.cell(
                    found ->
                        Text.figure(figure.applyAsDouble(point), 0)
                            + (found.doubtful == null ? "" : Rate.DOUBTFUL)))
        .findFirst()
        .orElse("n/a");
  }

  private List<Curve> curves(Curve.Chart chart, ToDoubleFunction<Point> figure) {
    return sizes().stream()
        .map(
            mib ->
                new Curve(
                    chart,
                    Curve.Style.MEASURED,
                    " " + Text.size(mib),
                    trustedAt(mib).stream()
                        .map(point -> new Curve.Point(point.readBytes, figure.applyAsDouble(point)))
                        .toList()))
        .toList();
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

  private static Curve.Chart chart(String title, String across, String up) {
    return new Curve.Chart(Curve.Kind.LOGARITHMIC_BY_CURVE, title, "", across, up, List.of());
  }
}
