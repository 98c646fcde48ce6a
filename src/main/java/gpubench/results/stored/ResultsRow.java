package gpubench.results.stored;

import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.Run;
import gpubench.text.Markdown;
import java.util.List;

/** A run as one Markdown table row, with the header that describes it. */
public record ResultsRow(String header, String line) {
  public static final int COLUMNS = 15;

  /** {@code card} is the first cell. */
  public static ResultsRow of(Run run, String card) {
    List<Description.Cell> cells = cells(run, card + doubtsOf(run));
    return new ResultsRow(
        Markdown.row(cells.stream().map(Description.Cell::heading).toList()),
        Markdown.row(cells.stream().map(Description.Cell::text).toList()));
  }

  /** Returns what follows the card, as " (throttled)". The rates' cells stay plain numbers. */
  static String doubtsOf(Run run) {
    String kinds = Doubt.kinds(run.doubts().stream().filter(Doubt::lowersRates));
    return kinds.isEmpty() ? "" : " (" + kinds + ")";
  }

  static List<Description.Cell> cells(Run run, String card) {
    Description description = new Description(run);
    description.cell(0, "card", card);
    description.cell(1, "driver / toolkit", run.driverAndToolkit());
    description.cell(2, "date", run.date());
    return List.copyOf(description.cells.values());
  }

  /** Returns a table of this row alone. */
  public List<String> table() {
    return List.of(header, "|" + "---|".repeat(COLUMNS), line);
  }
}
