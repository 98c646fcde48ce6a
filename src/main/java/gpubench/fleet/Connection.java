package gpubench.fleet;

import java.util.List;

/** Runs scripts in a POSIX shell: on another host through ssh, or on this machine for Slurm. */
interface Connection extends AutoCloseable {
  /**
   * The only command that a login shell ever sees. It runs the first line of its input as a script,
   * which gets the rest of the input. So a user's text never depends on how that shell quotes.
   */
  String BOOTSTRAP = "read -r s && eval \"$(printf %b \"$s\")\"";

  /** This machine's shell. */
  Connection LOCAL = () -> List.of("sh", "-c", BOOTSTRAP);

  /** Returns the local command that runs {@link #BOOTSTRAP} at the other end. */
  List<String> command();

  /** Throws if the connection failed, as opposed to the script. */
  default void requireReached(LocalProgram.Ended ended) {}

  @Override
  default void close() {}

  /** Encodes a script as the one line that {@link #BOOTSTRAP} reads. */
  static String firstLine(String script) {
    return script.replace("\\", "\\\\").replace("\n", "\\n") + "\n";
  }
}
