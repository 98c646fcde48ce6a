package gpubench.serve;

import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.util.List;

/** One line from the client. */
sealed interface Command {
  int MAX_LINE = 8192;
  int MAX_ID = 200;

  /** The fields stay text, since only the pack in use when the job starts can judge them. */
  record Job(String id, String header, String target, String firstNonce, String count)
      implements Command {}

  record Prepare(String pack) implements Command {}

  record Use(String name) implements Command {}

  /** {@code quit}, or the end of input. */
  record Quit() implements Command {}

  /** A line that gets an error, or an input that failed. */
  record Bad(BenchException error) implements Command {}

  /** Takes a line that is stripped, and neither empty nor {@code quit}. */
  static Command parse(String line) {
    List<String> words = List.of(line.split("[ \t]+", -1));
    String rest = line.substring(words.getFirst().length()).strip();
    if (line.length() > MAX_LINE) {
      return bad(line, "at most " + MAX_LINE + " characters long");
    }
    if (words.stream()
        .anyMatch(word -> !Text.oneLine(word).equals(word) || word.contains("\uFFFD"))) {
      return bad(line, "UTF-8 text with no control characters");
    }
    return switch (words.getFirst()) {
      case "job" ->
          words.size() != 6
              ? bad(line, "'job <id> <header> <target> <first nonce> <count>'")
              : words.get(1).length() > MAX_ID
                  ? bad(line, "a job with an id of at most " + MAX_ID + " characters")
                  : new Job(words.get(1), words.get(2), words.get(3), words.get(4), words.get(5));
      case "prepare" -> rest.isEmpty() ? bad(line, "'prepare <pack>'") : new Prepare(rest);
      case "use" -> rest.isEmpty() ? bad(line, "'use <name>'") : new Use(rest);
      case "quit" -> bad(line, "'quit' alone");
      default -> bad(line, "job, prepare, use or quit");
    };
  }

  private static Command bad(String line, String wanted) {
    return new Bad(Text.invalid("the command", line, wanted));
  }
}
