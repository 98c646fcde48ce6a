package gpubench.serve;

import gpubench.child.task.NonceRange;
import gpubench.pack.Pack;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.io.IOException;
import java.io.Reader;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The client's commands in order. A thread reads ahead, so that a {@code prepare} need not wait for
 * the jobs before it.
 */
final class Inbox {
  private static final int READ_AHEAD = 4096;

  private final Deque<Command> waiting = new ConcurrentLinkedDeque<>();
  private final Semaphore room = new Semaphore(READ_AHEAD);
  private final Thread owner = Thread.currentThread();

  Inbox(Reader input) {
    Thread.ofPlatform().daemon().start(() -> readUntilQuit(input));
  }

  /** Returns the next command, or empty if none comes within that time. */
  Optional<Command> take(Duration patience) {
    if (waiting.isEmpty()) {
      LockSupport.parkNanos(patience.toNanos());
    }
    Optional<Command> first = Optional.ofNullable(waiting.poll());
    first.ifPresent(_ -> room.release());
    return first;
  }

  /**
   * Takes the first {@code prepare} out of turn. It stops at a {@code use}, which might mean an
   * earlier pack of the same name.
   */
  Optional<Command.Prepare> takePrepareEarly() {
    for (Iterator<Command> commands = waiting.iterator(); commands.hasNext(); ) {
      Command command = commands.next();
      if (command instanceof Command.Use) {
        break;
      }
      if (command instanceof Command.Prepare prepare) {
        commands.remove();
        room.release();
        return Optional.of(prepare);
      }
    }
    return Optional.empty();
  }

  private void readUntilQuit(Reader input) {
    try {
      String line;
      while ((line = nextLine(input)) != null && !line.equals("quit")) {
        if (!line.isEmpty()) {
          add(Command.parse(line));
        }
      }
    } catch (IOException e) {
      String advice = "Give the worker a pipe or a file as its standard input.";
      add(new Command.Bad(new StoppedException("cannot read commands", e, advice)));
    }
    add(new Command.Quit());
  }

  private void add(Command command) {
    room.acquireUninterruptibly();
    waiting.add(command);
    LockSupport.unpark(owner);
  }

  /** Returns null at the end of input. An overlong line is cut to just over the limit. */
  private static @Nullable String nextLine(Reader input) throws IOException {
    StringBuilder line = new StringBuilder();
    int c = input.read();
    for (; c >= 0 && c != '\n'; c = input.read()) {
      if (line.length() <= Command.MAX_LINE && c != '\uFEFF') {
        line.append((char) c);
      }
    }
    if (c < 0 && line.isEmpty()) {
      return null;
    }
    return line.length() > Command.MAX_LINE ? line.toString() : line.toString().strip();
  }

  /** One line from the worker's client. */
  sealed interface Command {
    int MAX_LINE = 8192;
    int MAX_ID = 200;

    /** The fields stay text, because their limits depend on the pack in use when the job starts. */
    record Job(String id, String header, String target, String firstNonce, String count)
        implements Command {
      /** Returns the nonces to search with that pack, or empty for a count of 0. */
      Optional<NonceRange> range(Pack pack) {
        int bits = pack.spec().nonceBits();
        String headerHex = Text.hexBytes(header, pack.vectors().headerBytes(), "the header");
        BigInteger highestHash = hex(target, Byte.SIZE * pack.hashBytes(), "the target");
        BigInteger first = hex(firstNonce, bits, "the first nonce");
        BigInteger left = BigInteger.ONE.shiftLeft(bits).subtract(first);
        if (!count.matches("\\d{1,40}")) {
          throw Text.invalid("the count", count, "a whole number in decimal");
        }
        BigInteger nonces = new BigInteger(count);
        if (nonces.compareTo(left) > 0) {
          String wanted = "at most " + left + ", where the nonces end at 2^" + bits + " - 1";
          throw Text.invalid("the count", count, wanted);
        }
        if (nonces.signum() == 0) {
          return Optional.empty();
        }
        String targetHex = String.format("%0" + 2 * pack.hashBytes() + "x", highestHash);
        long last = first.add(nonces).longValue() - 1;
        return Optional.of(new NonceRange(headerHex, targetHex, first.longValue(), last));
      }

      private static BigInteger hex(String text, int bits, String origin) {
        String digits = text.replaceFirst("^0[xX]", "");
        if (!digits.matches("\\p{XDigit}+") || new BigInteger(digits, 16).bitLength() > bits) {
          throw Text.invalid(origin, text, "a hex number of at most " + bits / 4 + " digits");
        }
        return new BigInteger(digits, 16);
      }
    }

    record Prepare(String pack) implements Command {}

    record Use(String name) implements Command {}

    /** {@code quit}, or the end of input. */
    record Quit() implements Command {}

    /** A line that is no valid command, or a failure to read the input. */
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
        case "job" -> job(line, words);
        case "prepare" -> rest.isEmpty() ? bad(line, "'prepare <pack>'") : new Prepare(rest);
        case "use" -> rest.isEmpty() ? bad(line, "'use <name>'") : new Use(rest);
        case "quit" -> bad(line, "'quit' alone");
        default -> bad(line, "job, prepare, use or quit");
      };
    }

    private static Command job(String line, List<String> words) {
      if (words.size() != 6) {
        return bad(line, "'job <id> <header> <target> <first nonce> <count>'");
      }
      if (words.get(1).length() > MAX_ID) {
        return bad(line, "a job with an id of at most " + MAX_ID + " characters");
      }
      return new Job(words.get(1), words.get(2), words.get(3), words.get(4), words.get(5));
    }

    private static Command bad(String line, String wanted) {
      return new Bad(Text.invalid("the command", line, wanted));
    }
  }
}
