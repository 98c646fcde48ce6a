package gpubench.run.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.Message;
import gpubench.system.Folders;
import gpubench.system.error.Limits;
import gpubench.system.error.UnavailableException;
import gpubench.text.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** A running child JVM, with its output as messages. It does not outlive this process. */
final class ChildJvm implements Child {
  private static final Set<Integer> INTERRUPT_SIGNALS = Set.of(1, 2, 15);
  private static final int LINES_REMEMBERED = 20;
  private static final long ROOM_FOR_A_COMPILE = 4 << 20;
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final Path scratch = Folders.temporary();
  private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
  private final Deque<String> lastLines = new ConcurrentLinkedDeque<>();
  private final Process process;
  private final Thread errorReader;
  private final Thread shutdownHook = new Thread(this::abandon);
  private volatile boolean abandoned;

  ChildJvm(ChildStarter.Caches caches, Map<String, String> variables) {
    try {
      process = ChildCommand.build(scratch, caches, variables).start();
    } catch (IOException e) {
      Folders.discard(scratch);
      // The JDK adds several lines of guesses to its reason.
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("").strip();
      throw new UnavailableException(
          "cannot start a child JVM: %s. %s",
          reason,
          Limits.ofThisProcess()
              .explain(reason)
              .orElse("Check that Java's files are whole, and that the host has memory free."));
    }
    try {
      Runtime.getRuntime().addShutdownHook(shutdownHook);
    } catch (IllegalStateException shuttingDown) {
      abandon();
      awaitHalt();
    }
    Thread.Builder threads = Thread.ofPlatform().daemon();
    errorReader = threads.start(() -> forward(process.errorReader(UTF_8), ChildJvm::errorLine));
    threads.start(
        () -> {
          forward(process.inputReader(UTF_8), Message::fromLine);
          messages.add(new Message.Ended());
        });
  }

  @Override
  public void send(Object request) {
    try {
      process.outputWriter(UTF_8).append(Json.tree(request).toString()).append('\n').flush();
    } catch (IOException dead) {
      messages.add(new Message.Ended());
    }
  }

  @Override
  public Optional<Message> receive(Duration patience) {
    try {
      return Optional.ofNullable(messages.poll(patience.toNanos(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }

  @Override
  public ChildDeath awaitDeath() {
    int status = exited() ? process.exitValue() : -1;
    // A signal to every process of a job is an interruption, so let our own shutdown go first.
    if (INTERRUPT_SIGNALS.contains(status - ChildDeath.SIGNAL_BASE)) {
      LockSupport.parkNanos(GRACE.toNanos());
    }
    if (abandoned) {
      awaitHalt();
    }
    awaitErrorOutput();
    return new ChildDeath(
        status, Files.exists(scratch.resolve(ChildCommand.CRASH_REPORT)), List.copyOf(lastLines));
  }

  @Override
  public boolean isSuspended() {
    return Folders.systemValue(Path.of("/proc/" + process.pid() + "/status")).contains("State:\tT");
  }

  // A noexec mount matters only to a driver that loads programs from the folder.
  @Override
  public Optional<String> faultOfTheTemporaryFolder(boolean stopped) {
    File folder = scratch.toFile();
    if (folder.getTotalSpace() > 0 && folder.getUsableSpace() < ROOM_FOR_A_COMPILE) {
      return Optional.of(
          "the disk that holds "
              + scratch.getParent()
              + " is full. Free some space, or set TMPDIR to another disk.");
    }
    if (stopped && holdsALibrary(scratch) && !Folders.takesPrograms(scratch)) {
      return Optional.of(
          scratch.getParent()
              + " is mounted noexec, and this driver runs its kernels from there. Set TMPDIR to a"
              + " folder that allows programs.");
    }
    return Optional.empty();
  }

  private static boolean holdsALibrary(Path path) {
    if (Files.isSymbolicLink(path)) {
      return false;
    }
    return path.toString().endsWith(".so")
        || Folders.list(path, "*").stream().anyMatch(ChildJvm::holdsALibrary);
  }

  /** Ends the child's input, which tells it to exit, and kills it if it does not. */
  @Override
  public void close() {
    try {
      process.getOutputStream().close();
      if (exited()) {
        awaitErrorOutput();
      }
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IOException | IllegalStateException _) {
      // The child is dead already, or this JVM is shutting down. Either way only the kill is left.
    }
    kill();
  }

  // The shutdown hook marks the run as interrupted, so this thread must not report a failure.
  private static void awaitHalt() {
    while (true) {
      LockSupport.park();
    }
  }

  private void awaitErrorOutput() {
    try {
      errorReader.join(GRACE);
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }

  private void abandon() {
    abandoned = true;
    kill();
  }

  private void kill() {
    List<ProcessHandle> helpers = process.descendants().toList();
    process.toHandle().destroyForcibly();
    helpers.forEach(ProcessHandle::destroyForcibly);
    exited();
    Folders.discard(scratch);
  }

  private boolean exited() {
    return process
        .onExit()
        .thenApply(_ -> true)
        .completeOnTimeout(false, GRACE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  // libjsig grumbles when NVRTC calls signal(), which is nothing a user can act on.
  private static Message errorLine(String line) {
    return new Message.LogLine(line, line.contains("signal chaining"));
  }

  private void deliver(Message message) {
    if (message instanceof Message.LogLine said) {
      lastLines.add(said.text());
      if (lastLines.size() > LINES_REMEMBERED) {
        lastLines.poll();
      }
    } else if (message instanceof Message.Returned || message instanceof Message.Threw) {
      lastLines.clear();
    }
    messages.add(message);
  }

  private void forward(BufferedReader reader, Function<String, Message> parser) {
    try {
      reader.lines().filter(line -> !line.isBlank()).map(parser).forEach(this::deliver);
    } catch (UncheckedIOException e) {
      messages.add(new Message.LogLine("lost the child's output: " + e.getMessage(), true));
    }
  }
}
