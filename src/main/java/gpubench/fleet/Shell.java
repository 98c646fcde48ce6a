package gpubench.fleet;

import java.util.List;
import java.util.stream.Collectors;

/** A way to a POSIX shell. */
interface Shell extends AutoCloseable {
  /**
   * Runs the first line of its input, and leaves the rest to that. No login shell, of whatever
   * kind, ever sees a user's text.
   */
  String BOOTSTRAP = "read -r s && eval \"$(printf %b \"$s\")\"";

  /** That of this machine. */
  Shell LOCAL = () -> List.of("sh", "-c", BOOTSTRAP);

  List<String> command();

  /** Throws where the way failed, rather than the script. */
  default void requireReached(Tool.Ended ended) {}

  @Override
  default void close() {}

  static String quoted(List<String> words) {
    return words.stream()
        .map(word -> "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }

  static String firstLine(String script) {
    return script.replace("\\", "\\\\").replace("\n", "\\n") + "\n";
  }
}
