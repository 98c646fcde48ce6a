package gpubench.results.report;

import gpubench.text.Markdown;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text under headings. A cell with a {@code sortKey} is a figure. */
record Table(List<Heading> headings, List<Line> lines) {
  record Heading(String text, boolean numeric) {}

  record Cell(String text, String sortKey) {
    static Cell of(String text, double figure) {
      return new Cell(text, String.valueOf((float) figure));
    }
  }

  record Line(List<Cell> cells) {}

  static Table of(List<String> headings, List<List<Cell>> rows) {
    return new Table(
        IntStream.range(0, headings.size())
            .mapToObj(
                i ->
                    new Heading(
                        headings.get(i),
                        rows.stream().anyMatch(row -> !row.get(i).sortKey.isEmpty())))
            .toList(),
        rows.stream().map(Line::new).toList());
  }

  /** Takes the first row as the headings. Every cell sorts by the number that it starts with. */
  static Table ofFigures(List<List<String>> rows) {
    return of(
        rows.getFirst(),
        rows.stream()
            .skip(1)
            .map(
                row ->
                    row.stream()
                        .map(text -> new Cell(text, "0" + text.replaceFirst("[^\\d.].*", "")))
                        .toList())
            .toList());
  }

  String markdown() {
    return String.join(
        "\n",
        Markdown.table(
            Stream.concat(
                    Stream.of(headings.stream().map(Heading::text).toList()),
                    lines.stream().map(line -> line.cells.stream().map(Cell::text).toList()))
                .toList()));
  }
}
