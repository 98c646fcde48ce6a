package gpubench.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.stored.Row;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Puts a row into the text of a results.md, changing none of the bytes that are there. */
final class ResultsTables {
  // Latin-1 maps each byte to one character and back, whatever the file's real encoding.
  private static final String BYTE_ORDER_MARK = latin1("\uFEFF");
  private static final Pattern AFTER_LINE_END = Pattern.compile("(?<=\n)|(?<=\r)(?!\n)");
  private static final Pattern CELL_BORDER = Pattern.compile("(?<!\\\\)\\|");
  private static final Pattern RULE = Pattern.compile("[-:| \t]*-[-:| \t]*");

  private ResultsTables() {}

  /** Adds the row to the last table with its header, or starts a table at the end. */
  static byte[] withRow(byte[] file, Row row) {
    String text = new String(file, ISO_8859_1);
    String newline = Stream.of("\r\n", "\n", "\r").filter(text::contains).findFirst().orElse("\n");
    List<String> lines = AFTER_LINE_END.splitAsStream(text).toList();
    OptionalInt tableEnd = endOfTable(lines, cells(latin1(row.header())));
    int place = tableEnd.orElse(lines.size());
    StringBuilder result = new StringBuilder(String.join("", lines.subList(0, place)));
    if (!text.isEmpty() && !lines.get(place - 1).matches("(?s).*[\r\n]")) {
      result.append(newline);
    }
    if (tableEnd.isEmpty() && !text.isEmpty() && !lines.getLast().isBlank()) {
      result.append(newline);
    }
    for (String line : tableEnd.isPresent() ? List.of(row.line()) : row.table()) {
      result.append(latin1(line)).append(newline);
    }
    return result
        .append(String.join("", lines.subList(place, lines.size())))
        .toString()
        .getBytes(ISO_8859_1);
  }

  private static OptionalInt endOfTable(List<String> lines, List<String> header) {
    OptionalInt found = OptionalInt.empty();
    boolean inCodeBlock = false;
    boolean inComment = false;
    for (int i = 0; i + 1 < lines.size(); i++) {
      String line = lines.get(i).replace(BYTE_ORDER_MARK, "").strip();
      inCodeBlock ^= line.matches("```+[^`]*|~~~.*");
      inComment = (inComment || line.startsWith("<!--")) && !line.contains("-->");
      if (!inCodeBlock
          && !inComment
          && cells(line).equals(header)
          && RULE.matcher(lines.get(i + 1).strip()).matches()) {
        int end = i + 2;
        while (end < lines.size() && isRow(lines, end)) {
          end++;
        }
        found = OptionalInt.of(end);
      }
    }
    return found;
  }

  // A line above a rule is the header of the next table.
  private static boolean isRow(List<String> lines, int index) {
    boolean aboveRule =
        index + 1 < lines.size()
            && lines.get(index + 1).contains("|")
            && RULE.matcher(lines.get(index + 1).strip()).matches();
    return cells(lines.get(index)).size() > 1 && !aboveRule;
  }

  private static List<String> cells(String line) {
    return CELL_BORDER
        .splitAsStream(line)
        .map(String::strip)
        .filter(cell -> !cell.isEmpty())
        .toList();
  }

  private static String latin1(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
