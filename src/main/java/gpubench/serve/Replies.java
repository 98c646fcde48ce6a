package gpubench.serve;

import gpubench.child.task.NonceRange;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The worker's output: replies go to the client, and notes to standard error. */
final class Replies {
  private static final int MAX_ERROR = 1000;

  private final Predicate<String> client;
  private final Progress progress;
  private boolean heard = true;

  /** {@code client} writes and flushes the text, and says whether anyone still reads it. */
  Replies(Predicate<String> client, Progress progress) {
    this.client = client;
    this.progress = progress;
  }

  void send(String line) {
    heard &= client.test(line + "\n");
  }

  void found(String id, List<NonceRange.Hit> hits) {
    if (!hits.isEmpty()) {
      send(
          hits.stream()
              .map(hit -> "found " + id + " " + Text.hex(hit.nonce()) + " " + hit.hash())
              .collect(Collectors.joining("\n")));
    }
  }

  /** Replies in one line, and sends a longer error, such as a compiler's log, to the user too. */
  void error(String about, BenchException error) {
    String whole = about + error.getMessage();
    String line = Text.oneLine(whole);
    if (line.length() > MAX_ERROR || !line.equals(whole)) {
      note(whole);
    }
    send("error " + (line.length() > MAX_ERROR ? line.substring(0, MAX_ERROR) + "..." : line));
  }

  void note(String line) {
    progress.note(line);
  }

  void requireListener() {
    if (!heard) {
      throw new StoppedException("cannot reply: standard output is closed or its disk is full.");
    }
  }

  /** Makes one word of a name, because a client splits a reply at its spaces. */
  static String word(String text) {
    return Text.oneLine(text).replaceAll("\\p{Z}", "_");
  }

  /** Rounds up, so that a client can divide by the time. */
  static long millisSince(long nanoTime) {
    return Math.ceilDiv(System.nanoTime() - nanoTime, 1_000_000);
  }
}
