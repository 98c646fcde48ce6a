package gpubench.results.stored;

import gpubench.pack.Packs;
import gpubench.results.Description;
import gpubench.results.Metric;
import gpubench.results.PackId;
import gpubench.results.Run;
import gpubench.results.Tag;
import gpubench.results.step.SecondPackResult;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.List;
import java.util.Objects;

/** A run as one row of results.md, with the header that describes it. The columns are fixed. */
public record ResultsRow(String header, String line) {
  public static final int COLUMNS = 15;

  record Cell(String heading, String text) {}

  /** {@code card} is the text of the first cell. */
  public static ResultsRow of(Run run, String card) {
    List<Cell> cells = cells(run, card + run.loweredRatesInBrief());
    return new ResultsRow(
        Markdown.row(cells.stream().map(Cell::heading).toList()),
        Markdown.row(cells.stream().map(Cell::text).toList()));
  }

  static List<Cell> cells(Run run, String card) {
    Description metrics = Description.of(run);
    String secondTitle = run.result(SecondPackResult.class).title();
    return List.of(
        new Cell("card", card),
        new Cell("driver / toolkit", run.driverAndToolkit()),
        new Cell("date", run.date()),
        new Cell(rawHeading(run), metrics.get(Tag.RAW_RATE).text()),
        cell(metrics.get(Tag.RAW_SECONDS)),
        new Cell(secondTitle + " Mhash/s", metrics.get(Tag.SECOND_PACK_RATE).text()),
        cell(metrics.get(Tag.SWEEP)),
        cell(metrics.get(Tag.SWEEP_RATIO)),
        new Cell("inline Mhash/s", metrics.get(Tag.INLINE_RATE).text()),
        cell(metrics.get(Tag.INLINE_RATIO)),
        new Cell("nvcc cubin ms", metrics.get(Tag.NVCC_MS).text()),
        new Cell("NVRTC ms", metrics.get(Tag.NVRTC_MS).text()),
        new Cell("OpenCL build ms", metrics.get(Tag.OPENCL_MS).text()),
        new Cell("vectors", metrics.get(Tag.VECTORS).text()),
        new Cell("build ms", metrics.get(Tag.BUILD_MS).text()));
  }

  /** Returns a table of this row alone. */
  public List<String> table() {
    return List.of(header, "|" + "---|".repeat(COLUMNS), line);
  }

  private static Cell cell(Metric metric) {
    return new Cell(metric.label(), metric.text());
  }

  /** Returns "Mhash/s at 1 GiB (10 min)", after the title of any pack but the default one. */
  private static String rawHeading(Run run) {
    PackId pack = run.pack();
    String title = pack.title().equals(Packs.DEFAULT) ? "" : pack.title() + " ";
    long datasetBytes = (long) run.option("dataset_mib") << 20;
    long bytes = Objects.requireNonNullElse(pack.bytesPerHash(), datasetBytes);
    String length = Text.plain(run.option("minutes"), 4) + " min";
    if (run.option("precision") != 0) {
      length = "up to " + length + ", to " + Text.plain(100 * run.option("precision"), 4) + "%";
    }
    return title + "Mhash/s" + (bytes == 0 ? "" : " at " + Text.bytes(bytes)) + " (" + length + ")";
  }
}
