package gpubench.serve;

import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.util.Deque;
import java.util.Iterator;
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
      for (String line = nextLine(input);
          line != null && !line.equals("quit");
          line = nextLine(input)) {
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
}
