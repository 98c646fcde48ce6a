package gpubench.child;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import gpubench.Awaited;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.task.Bench;
import gpubench.task.Target;
import gpubench.task.Task;
import gpubench.text.Json;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs tasks in a child JVM, and turns its death into an error. */
public final class ChildBench implements Bench {
  // For starting a driver. From then on the child says how long each wait may last.
  private static final Duration FIRST_PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(250);

  /** Whether drivers may keep and reuse compiled kernels. */
  public enum Caches {
    ON,
    OFF,
    /** On, but empty at first and thrown away with the child. */
    PRIVATE
  }

  /** A child that let its deadline pass. */
  public static final class Hang extends BenchException {
    private Hang(String message) {
      super(Failure.STOPPED, message);
    }
  }

  private final ChildProcess child;
  private final Progress progress;
  private Duration patience = FIRST_PATIENCE;
  private Awaited awaited = Awaited.DRIVER;
  private String suspect = "";
  private boolean answering = true;

  private ChildBench(ChildProcess child, Progress progress) {
    this.child = child;
    this.progress = progress;
  }

  public static Bench start(Target target, Caches caches, Progress progress) {
    return start(target, caches, Map.of(), progress);
  }

  /** The child gets those environment variables too. */
  public static Bench start(
      Target target, Caches caches, Map<String, String> variables, Progress progress) {
    ChildBench remote = new ChildBench(new ChildProcess(caches, variables), progress);
    remote.child.send(target);
    return remote;
  }

  @Override
  public <T> T call(Task<T> task, Consumer<T> soFar) {
    JavaType type = Json.typeArgument(task.getClass(), Task.class);
    answering = false;
    child.send(Call.of(task));
    long silentNanos = 0;
    while (silentNanos < patience.toNanos()) {
      long start = System.nanoTime();
      Message message = child.receive(POLL).orElse(null);
      // Capped, so that time spent suspended by Ctrl-Z does not count as a hang.
      silentNanos += Math.min(System.nanoTime() - start, 2 * POLL.toNanos());
      if (message == null && child.isSuspended()) {
        silentNanos = 0;
      }
      switch (message) {
        case null -> {}
        case Message.Returned(JsonNode value) -> {
          answering = true;
          return Json.value(value, type);
        }
        case Message.Threw(Failure failure, String text) -> {
          answering = failure != Failure.STOPPED;
          throw explained(failure, text);
        }
        case Message.Ended() ->
            throw explained(
                Failure.STOPPED,
                "the process that drives the device "
                    + child.causeOfDeath(awaited, awaited.advice(suspect)));
        case Message.Suspect(String sentence) -> suspect = sentence;
        case Message.Interim(JsonNode value) -> soFar.accept(Json.value(value, type));
        case Message.Said said -> relay(said);
        case Message.Patience(Awaited next, int seconds) -> {
          awaited = next;
          silentNanos = 0;
          patience = Duration.ofSeconds(seconds);
        }
        case Message.Working(Progress.Activity activity) -> {
          silentNanos = 0;
          progress.working(activity);
        }
      }
    }
    throw new Hang(
        awaited.hung(patience.toSeconds())
            + (awaited.isALaunch() ? (" " + suspect).stripTrailing() : ""));
  }

  // Compilers that run out of room fail in many ways, few of which say so.
  private BenchException explained(Failure failure, String text) {
    return child
        .fullTemporaryFolder()
        .filter(_ -> failure != Failure.WRONG_RESULTS)
        .map(
            folder ->
                Failure.STOPPED.error(
                    "the disk that holds %s is full. Free some space, or set TMPDIR to another"
                        + " disk. It showed as: %s",
                    folder, text))
        .orElseGet(() -> failure.error(text));
  }

  /** A failure to tidy up costs no result, so it is only logged. Closing twice does no harm. */
  @Override
  public void close() {
    try (child) {
      if (answering) {
        call(new Call.Close());
      }
    } catch (BenchException e) {
      progress.detail("while closing the device: " + e.getMessage());
    }
    answering = false;
    for (Optional<Message> last = child.receive(Duration.ZERO);
        last.isPresent();
        last = child.receive(Duration.ZERO)) {
      if (last.get() instanceof Message.Said said) {
        relay(said);
      }
    }
  }

  private void relay(Message.Said said) {
    if (said.logOnly()) {
      progress.detail(said.text());
    } else {
      progress.note(said.text());
    }
  }
}
