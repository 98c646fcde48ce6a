package gpubench.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import gpubench.stored.Runs;
import gpubench.text.HashUnit;
import gpubench.text.Markdown;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs as a page, or as the page's table in Markdown or CSV. */
public final class Report {
  public static final String FILE = "report.html";

  /** By the ending of the file's name. */
  public enum Format {
    HTML,
    MD,
    CSV
  }

  private final List<Group> groups;

  /** A price here beats the one that a run recorded. */
  public Report(List<Runs.Loaded> runs, Map<String, Double> priceByLabel) {
    groups = Group.of(ReportedRun.of(runs, priceByLabel));
  }

  public String as(Format format) {
    return switch (format) {
      case HTML -> Page.of(groups);
      case MD -> groups.stream().map(Report::markdown).collect(Collectors.joining("\n"));
      case CSV -> csv();
    };
  }

  private static String markdown(Group group) {
    List<Column> columns = Column.usedBy(group);
    Stream<List<String>> rows =
        Stream.concat(
            Stream.of(columns.stream().map(Column::heading).toList()),
            group.members().stream().map(reported -> cells(columns, reported).toList()));
    return "## "
        + Markdown.escaped(group.title())
        + "\n\n"
        + String.join("\n", Markdown.table(rows.toList()))
        + "\n";
  }

  private String csv() {
    List<Column> columns =
        new ArrayList<>(Column.first(groups.getFirst().members().getFirst(), HashUnit.MHASH));
    columns.add(Column.words("source", ReportedRun::origin));
    columns.addAll(Column.added());
    columns.add(Column.words("pack summary", reported -> reported.run().pack().summary()));
    columns.add(
        Column.words("warnings", reported -> String.join(" ", Verdict.warnings(reported.run()))));
    StringWriter text = new StringWriter();
    try (CsvWriter csv = CsvWriter.builder().build(text)) {
      csv.writeRecord(record("group", columns.stream().map(Column::heading)));
      for (Group group : groups) {
        for (ReportedRun reported : group.members()) {
          csv.writeRecord(record(group.title(), cells(columns, reported)));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static List<String> record(String first, Stream<String> cells) {
    return Stream.concat(Stream.of(first), cells).map(Report::noFormula).toList();
  }

  private static Stream<String> cells(List<Column> columns, ReportedRun reported) {
    return columns.stream().map(column -> column.text().apply(reported));
  }

  // A spreadsheet that splits at semicolons starts a cell there too.
  private static String noFormula(String cell) {
    return cell.replaceAll("(^|;)(?=[\\s\"]*[=+\\-@＝＋－＠])", "$1'");
  }
}
