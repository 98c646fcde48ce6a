package gpubench.results.report;

import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A table of a report. The names of the components are those that report.mustache uses. */
record Table(List<Heading> headings, List<Cells> lines) {
  record Heading(String text, boolean numeric) {}

  /** The page sorts figures by their {@code sortKey}, which is "" for text. */
  record Cell(String text, String sortKey) {
    static Cell of(String text) {
      return new Cell(Text.oneLine(text), "");
    }

    /** A missing figure sorts below all others. */
    static Cell of(String text, Optional<Double> figure) {
      return new Cell(text, String.valueOf(figure.orElse(0.0).floatValue()));
    }
  }

  record Cells(List<Cell> cells) {}

  static Table of(List<String> names, List<List<Cell>> rows) {
    List<Heading> headings = new ArrayList<>();
    for (String name : names) {
      int column = headings.size();
      boolean numeric = rows.stream().anyMatch(row -> !row.get(column).sortKey.isEmpty());
      headings.add(new Heading(name, numeric));
    }
    return new Table(headings, rows.stream().map(Cells::new).toList());
  }

  /** Makes a row for each item. {@code columns} maps each heading to the maker of its cells. */
  static <T> Table of(Map<String, Function<T, Cell>> columns, List<T> items) {
    return of(List.copyOf(columns.keySet()), cells(columns.values(), items));
  }

  static <T, C> List<List<C>> cells(Collection<Function<T, C>> columns, List<T> items) {
    return items.stream()
        .map(item -> columns.stream().map(column -> column.apply(item)).toList())
        .toList();
  }

  /** Takes the first row as the headings. Every cell sorts by the number that it starts with. */
  static Table ofFigures(List<List<String>> rows) {
    Function<String, Cell> cell = text -> new Cell(text, "0" + text.replaceFirst("[^\\d.].*", ""));
    List<List<Cell>> body =
        rows.stream().skip(1).map(row -> row.stream().map(cell).toList()).toList();
    return of(rows.getFirst(), body);
  }

  /** Leaves out each column in which no row has a figure or a text. */
  Table withoutEmptyColumns() {
    Predicate<Cell> isEmpty = cell -> cell.text.isEmpty() || cell.text.equals("n/a");
    List<Integer> kept =
        IntStream.range(0, headings.size())
            .filter(column -> !lines.stream().map(line -> line.cells.get(column)).allMatch(isEmpty))
            .boxed()
            .toList();
    return new Table(
        kept.stream().map(headings::get).toList(),
        lines.stream()
            .map(line -> new Cells(kept.stream().map(line.cells::get).toList()))
            .toList());
  }

  String markdown() {
    return String.join("\n", Markdown.table(rows()));
  }

  /** Returns the texts of the headings, and then those of each row. */
  List<List<String>> rows() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(headings.stream().map(Heading::text).toList());
    lines.forEach(line -> rows.add(line.cells.stream().map(Cell::text).toList()));
    return rows;
  }
}
