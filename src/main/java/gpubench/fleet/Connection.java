package gpubench.fleet;

import java.util.List;

/** A way to a POSIX shell. */
interface Connection extends AutoCloseable {
  /**
   * Runs the first line of its input, and leaves the rest to that. No login shell, of whatever
   * kind, ever sees a user's text.
   */
  String BOOTSTRAP = "read -r s && eval \"$(printf %b \"$s\")\"";

  /** That of this machine. */
  Connection LOCAL = () -> List.of("sh", "-c", BOOTSTRAP);

  List<String> command();

  /** Throws where the way failed, rather than the script. */
  default void requireReached(LocalProgram.Ended ended) {}

  @Override
  default void close() {}

  static String firstLine(String script) {
    return script.replace("\\", "\\\\").replace("\n", "\\n") + "\n";
  }
}
