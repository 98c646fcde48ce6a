package gpubench.text;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays text out for a person at a terminal, in lines of at most {@link #WIDTH} characters. */
public final class Layout {
  public static final int WIDTH = 80;

  private static final String HANGING_INDENT = "  ";
  private static final String GAP = "  ";
  // Text in single quotes is a command or a path that the user may copy, so it is one word.
  private static final Pattern WORD =
      Pattern.compile(" *(?:'[^'/]{1,70}'\\S*|'[^']*/[^']*'\\S*|\\S+)");

  private Layout() {}

  /** Breaks each long line between words, and indents the rest of it. A path is never broken. */
  public static String wrapped(String text) {
    return Stream.of(text.split("\n", -1))
        .map(Layout::wrappedLine)
        .collect(Collectors.joining("\n"));
  }

  /** Wraps a paragraph so that all its lines begin in the column at which the heading ends. */
  public static String hanging(String heading, String paragraph) {
    return filled(heading, paragraph, " ".repeat(heading.length()));
  }

  /**
   * Returns a table under the first row's headings. If it is too wide, each row's first cell gets a
   * line of its own. The other columns must be narrow.
   */
  public static List<String> table(List<List<String>> rows) {
    List<String> lines = aligned(rows);
    if (lines.stream().allMatch(line -> line.length() <= WIDTH)) {
      return lines;
    }
    List<List<String>> figures = new ArrayList<>();
    rows.forEach(row -> figures.add(Stream.concat(Stream.of(""), row.stream().skip(1)).toList()));
    lines = new ArrayList<>(aligned(figures));
    for (int row = rows.size() - 1; row > 0; row--) {
      lines.add(row, rows.get(row).getFirst());
    }
    return lines;
  }

  private static List<String> aligned(List<List<String>> rows) {
    int[] widths = new int[rows.getFirst().size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner(GAP);
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        line.add(i == 0 ? row.get(i) + padding : padding + row.get(i));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }

  private static String wrappedLine(String line) {
    // A command must stay whole to be copied. In "Plots: PATH", the path may have spaces.
    if (line.length() <= WIDTH
        || line.matches("gpubench [a-z]+ --.*")
        || new File(line.replaceFirst("^.*?: ", "")).exists()) {
      return line;
    }
    return filled("", line, line.replaceFirst("\\S.*", "") + HANGING_INDENT);
  }

  private static String filled(String heading, String text, String indent) {
    List<String> lines = new ArrayList<>(List.of(heading));
    for (String word : WORD.matcher(text).results().map(MatchResult::group).toList()) {
      String longer = lines.getLast() + word;
      if (longer.length() <= WIDTH || lines.getLast().equals(heading)) {
        lines.set(lines.size() - 1, longer);
      } else {
        lines.add(indent + word.strip());
      }
    }
    return String.join("\n", lines);
  }
}
