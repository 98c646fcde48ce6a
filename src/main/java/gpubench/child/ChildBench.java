package gpubench.child;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Json;
import gpubench.Progress;
import gpubench.bench.Bench;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Bench} whose calls run in a child JVM, and turns its death into an error. */
public final class ChildBench {
  // Launches last a quarter of a second, and each one is reported.
  private static final Duration LAUNCH_PATIENCE = Duration.ofSeconds(30);
  private static final Duration SLOW_PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofSeconds(1);

  /** Whether drivers may keep and reuse compiled kernels. */
  public enum Caches {
    ON,
    OFF
  }

  private final ChildProcess child;
  private final Progress progress;
  private boolean usable = true;

  private ChildBench(ChildProcess child, Progress progress) {
    this.child = child;
    this.progress = progress;
  }

  public static Bench start(Bench.Target target, Caches caches, Progress progress) {
    ChildBench remote = new ChildBench(new ChildProcess(caches), progress);
    remote.child.send(target);
    return (Bench)
        Proxy.newProxyInstance(
            Bench.class.getClassLoader(),
            new Class<?>[] {Bench.class},
            (_, method, arguments) ->
                method.getName().equals("close")
                    ? remote.close(method)
                    : remote.call(method, arguments));
  }

  private @Nullable Object call(Method method, Object @Nullable [] arguments) {
    child.send(
        new Call(
            method.getName(),
            arguments == null ? List.of() : Stream.of(arguments).map(Json::tree).toList()));
    Duration patience =
        method.isAnnotationPresent(Bench.Slow.class) ? SLOW_PATIENCE : LAUNCH_PATIENCE;
    long silentNanos = 0;
    while (silentNanos < patience.toNanos()) {
      long start = System.nanoTime();
      Message message = child.receive(POLL).orElse(null);
      // Capped, so that time spent suspended by Ctrl-Z does not count as a hang.
      silentNanos += Math.min(System.nanoTime() - start, POLL.toNanos());
      switch (message) {
        case null -> {}
        case Message.Returned(JsonNode value) -> {
          return value == null || value.isNull()
              ? null
              : Json.value(value, method.getGenericReturnType());
        }
        case Message.Threw(Failure failure, String text) ->
            throw failure == Failure.STOPPED ? fatal(text) : failure.error(text);
        case Message.Ended() ->
            throw fatal("the process that drives the device " + child.causeOfDeath() + ".");
        case Message.Said said -> relay(said);
        case Message.Working(Progress.Activity activity) -> {
          silentNanos = 0;
          progress.working(activity);
        }
      }
    }
    throw fatal(
        "the device hung: no answer for "
            + patience.toSeconds()
            + " s. If the pack's kernel was edited, check its loops; if not, check the card.");
  }

  /** A failure to tidy up costs no result, so it is only logged. */
  private @Nullable Object close(Method close) {
    try (child) {
      if (usable) {
        call(close, null);
      }
    } catch (BenchException e) {
      progress.detail("while closing the device: " + e.getMessage());
    }
    for (Optional<Message> last = child.receive(Duration.ZERO);
        last.isPresent();
        last = child.receive(Duration.ZERO)) {
      if (last.get() instanceof Message.Said said) {
        relay(said);
      }
    }
    return null;
  }

  private void relay(Message.Said said) {
    if (said.logOnly()) {
      progress.detail(said.text());
    } else {
      progress.note(said.text());
    }
  }

  private BenchException fatal(String causeAndFix) {
    usable = false;
    return Failure.STOPPED.error(causeAndFix);
  }
}
