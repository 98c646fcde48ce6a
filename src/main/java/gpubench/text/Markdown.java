package gpubench.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes and reads Markdown tables. Cells are escaped, so a user's text never becomes markup. */
public final class Markdown {
  // An underscore inside a word is no markup, and reads better left alone.
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\|`*<>\\[\\]&~$]|(?<!\\p{Alnum})_|_(?!\\p{Alnum})");

  private static final Pattern CELL = Pattern.compile("\\|((?:[^|\\\\]++|\\\\.)*+)(?=\\|)");

  private Markdown() {}

  public static String row(List<String> cells) {
    return joined(cells.stream().map(Markdown::escaped));
  }

  /** Returns a table under the first row's headings, padded to read well in a terminal too. */
  public static List<String> table(List<List<String>> rows) {
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> cells : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], escaped(cells.get(i)).length()));
    }
    List<String> lines = new ArrayList<>();
    for (List<String> cells : rows) {
      IntStream columns = IntStream.range(0, widths.length);
      lines.add(joined(columns.mapToObj(i -> padded(escaped(cells.get(i)), widths[i]))));
    }
    lines.add(1, joined(IntStream.of(widths).mapToObj("-"::repeat)));
    return lines;
  }

  /** Undoes {@link #row}. */
  public static List<String> cells(String row) {
    return CELL.matcher(row.strip())
        .results()
        .map(cell -> cell.group(1).replaceAll("\\\\(.)", "$1").strip())
        .toList();
  }

  public static String escaped(String text) {
    return MARKUP.matcher(Text.oneLine(text)).replaceAll("\\\\$0");
  }

  private static String padded(String cell, int width) {
    return cell + " ".repeat(width - cell.length());
  }

  private static String joined(Stream<String> cells) {
    return cells.collect(Collectors.joining(" | ", "| ", " |"));
  }
}
