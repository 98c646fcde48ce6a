package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds where a row goes in the text of a results.md, changing none of the bytes that are there.
 */
final class ResultsTables {
  // Latin-1 maps each byte to one character and back, whatever the file's real encoding.
  private static final String BYTE_ORDER_MARK = latin1("\uFEFF");
  private static final Pattern CELL_BORDER = Pattern.compile("(?<!\\\\)\\|");
  private static final Pattern RULE = Pattern.compile("[:| \t]*+-[-:| \t]*+");
  private static final Pattern FENCE = Pattern.compile("`{3,}+[^`]*+|~~~.*+");
  // Only this much of a line is read. No header is longer, and the start of a line shows its kind.
  private static final int LONGEST_LOOK = 1 << 16;

  /** Text to insert before the byte at offset {@code at}. */
  record Insertion(int at, String text) {}

  /** A line's text without spaces around it, and where the next line starts. */
  private record TextLine(String text, int end) {}

  private final byte[] file;

  private ResultsTables(byte[] file) {
    this.file = file;
  }

  /** The row joins the last table with its header, or starts a table at the end. */
  static Insertion insertion(byte[] file, ResultsRow row) {
    ResultsTables tables = new ResultsTables(file);
    String newline = tables.newline();
    OptionalInt tableEnd = tables.endOfTable(cells(latin1(row.header())).toList());
    int at = tableEnd.orElse(file.length);
    StringBuilder text = new StringBuilder(at > 0 && !endsALine(file[at - 1]) ? newline : "");
    if (tableEnd.isEmpty() && file.length > 0 && !tables.endsWithABlankLine(newline)) {
      text.append(newline);
    }
    text.append(tableEnd.isPresent() ? row.line() : String.join(newline, row.table()))
        .append(newline);
    return new Insertion(at, text.toString());
  }

  static boolean contains(byte[] file, ResultsRow row) {
    return new String(file, ISO_8859_1).contains(latin1(row.line()));
  }

  private OptionalInt endOfTable(List<String> header) {
    OptionalInt found = OptionalInt.empty();
    boolean inCodeBlock = false;
    boolean inComment = false;
    TextLine line = lineAt(0);
    while (line.end < file.length) {
      TextLine next = lineAt(line.end);
      String text = line.text;
      if (text.startsWith(BYTE_ORDER_MARK)) {
        text = text.substring(BYTE_ORDER_MARK.length()).strip();
      }
      inCodeBlock ^= text.length() > 2 && FENCE.matcher(text).matches();
      inComment = (inComment || text.startsWith("<!--")) && !text.contains("-->");
      if (!inCodeBlock
          && !inComment
          && text.length() >= header.size()
          && isRule(next)
          && cells(text).toList().equals(header)) {
        for (TextLine below = lineAt(next.end); isRow(below); below = lineAt(below.end)) {
          next = below;
        }
        found = OptionalInt.of(next.end);
      }
      line = next;
    }
    return found;
  }

  // A line above a rule is the header of the next table.
  private boolean isRow(TextLine line) {
    TextLine next = lineAt(line.end);
    return cells(line.text).limit(2).count() > 1 && !(next.text.contains("|") && isRule(next));
  }

  private static boolean isRule(TextLine line) {
    return line.text.contains("-") && RULE.matcher(line.text).matches();
  }

  private TextLine lineAt(int start) {
    int end = start;
    while (end < file.length && !endsALine(file[end])) {
      end++;
    }
    boolean pair = end + 1 < file.length && file[end] == '\r' && file[end + 1] == '\n';
    return new TextLine(
        new String(file, start, Math.min(end - start, LONGEST_LOOK), ISO_8859_1).strip(),
        Math.min(file.length, end + (pair ? 2 : 1)));
  }

  /** Returns the first line's ending. */
  private String newline() {
    int end = lineAt(0).end;
    if (end == 0 || !endsALine(file[end - 1])) {
      return "\n";
    }
    return file[end - 1] == '\r' ? "\r" : end > 1 && file[end - 2] == '\r' ? "\r\n" : "\n";
  }

  private boolean endsWithABlankLine(String newline) {
    int length = Math.min(file.length, 2 * newline.length());
    return new String(file, file.length - length, length, ISO_8859_1).equals(newline + newline);
  }

  private static boolean endsALine(byte character) {
    return character == '\n' || character == '\r';
  }

  private static Stream<String> cells(String line) {
    return CELL_BORDER.splitAsStream(line).map(String::strip).filter(cell -> !cell.isEmpty());
  }

  private static String latin1(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
