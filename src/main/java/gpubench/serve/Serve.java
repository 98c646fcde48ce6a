package gpubench.serve;

import gpubench.Failure;
import gpubench.Text;
import gpubench.bench.Bench;
import gpubench.bench.GateResult;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import java.io.IOException;
import java.io.Reader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The worker: gates its pack, says {@code ready}, and takes commands until {@code quit}. */
public final class Serve {
  private static final int MAX_LINE = 4096;

  private Serve() {}

  /**
   * Takes a bench that has built the pack. Returns the gate's verdict. After a failed gate it has
   * replied nothing.
   */
  public static GateResult run(
      Bench bench,
      DeviceInfo device,
      String label,
      Pack pack,
      Reader commands,
      Consumer<String> reply) {

    GateResult gate = bench.gate(pack, Pack.Unit.HONEST);
    if (gate.ok()) {
      reply.accept(
          "ready "
              + Text.word(device.lane())
              + " "
              + word(label)
              + " pack "
              + word(pack.name())
              + " prepare 1");
      answer(commands, reply);
    }
    return gate;
  }

  static void answer(Reader commands, Consumer<String> reply) {
    for (String line = nextLine(commands);
        line != null && !line.equals("quit");
        line = nextLine(commands)) {
      if (!line.isEmpty()) {
        reply.accept("error " + Text.invalid("the command", line, "quit").getMessage());
      }
    }
  }

  // Replies are split at spaces.
  private static String word(String text) {
    return Text.oneLine(text).replaceAll("\\p{Z}", "_");
  }

  /** Null at the end of input. Whatever follows the first 4096 characters of a line is dropped. */
  private static @Nullable String nextLine(Reader commands) {
    StringBuilder line = new StringBuilder();
    try {
      for (int c = commands.read(); c != '\n'; c = commands.read()) {
        if (c < 0) {
          return line.isEmpty() ? null : line.toString().strip();
        }
        if (line.length() < MAX_LINE && c != '\uFEFF') {
          line.append((char) c);
        }
      }
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot read commands", e, "Give the worker a pipe or a file as its standard input.");
    }
    return line.toString().strip();
  }
}
