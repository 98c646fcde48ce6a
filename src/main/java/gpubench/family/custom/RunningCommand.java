package gpubench.family.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.error.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** The process of a {@link UserCommand}. Every wait for it has a timeout, since it may hang. */
final class RunningCommand implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** Talks to the process, which may block for ever. */
  interface Exchange<T> {
    T with(Process process) throws IOException;
  }

  private final UserCommand command;
  private final Process process;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
  private final Future<String> lastComplaint;

  RunningCommand(UserCommand command, Process process) {
    this.command = command;
    this.process = process;
    Stream<String> errors = process.errorReader(UTF_8).lines().filter(line -> !line.isBlank());
    lastComplaint = threads.submit(() -> errors.reduce("", (_, later) -> later));
  }

  /** Runs the exchange within the command's timeout. {@code fix} is the advice if that runs out. */
  <T> T inTime(String fix, Exchange<T> exchange) {
    try {
      return threads.submit(() -> exchange.with(process)).get(command.seconds(), TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      close();
      throw new BadInputException(
          command.sentence("is too slow: it gave no answer in " + command.seconds() + " s", fix));
    } catch (ExecutionException | InterruptedException e) {
      throw new BadInputException(ending(""));
    }
  }

  boolean succeeded() {
    return hasEnded() && process.exitValue() == 0;
  }

  /** Returns a message that says how the process ended, and quotes its last error line. */
  String ending(String when) {
    String how = hasEnded() ? "ended with status " + process.exitValue() : "closed its output";
    String said;
    try {
      said = lastComplaint.get(GRACE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | InterruptedException | TimeoutException _) {
      said = "";
    }
    return command.sentence(
        how + when + (said.isEmpty() ? "" : ", after saying '" + said.strip() + "'"),
        "Run it in the pack's folder to find out why.");
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
    threads.shutdown();
  }

  private boolean hasEnded() {
    try {
      return process.waitFor(GRACE);
    } catch (InterruptedException _) {
      return false;
    }
  }
}
