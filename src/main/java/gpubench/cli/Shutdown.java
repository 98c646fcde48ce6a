package gpubench.cli;

import gpubench.system.Patience;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** The end of the process, for which a pod may give only a few seconds' notice. */
final class Shutdown {
  private static final Duration LIMIT = Duration.ofMillis(2500);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int TERMINATED = 143;

  private static volatile boolean orphaned;

  private Shutdown() {}

  /** Whether the exit stands for a SIGKILL of the launcher. */
  static boolean isOrphaned() {
    return orphaned;
  }

  /** Runs at exit, but a stuck terminal or disk cannot hold the exit up for long. */
  static void atExit(Runnable lastWork) {
    atExit(lastWork, LIMIT);
  }

  static void atExit(Runnable lastWork, Duration limit) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  try {
                    Thread.ofPlatform().daemon().start(lastWork).join(limit);
                  } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                  }
                }));
  }

  /**
   * Does the work, and reports once however it ends. Where a signal ends it, {@code interruption}
   * comes before the report.
   */
  static void reportAfter(Runnable work, Runnable interruption, Runnable report) {
    // Whichever comes first, the signal or the work's end, makes the report.
    AtomicBoolean claimed = new AtomicBoolean();
    atExit(
        () -> {
          if (!claimed.getAndSet(true)) {
            Patience.runOut();
            interruption.run();
            report.run();
          }
        });
    try {
      work.run();
    } finally {
      if (claimed.getAndSet(true)) {
        waitForTheExit();
      }
      report.run();
    }
  }

  /** Keeps interrupted work from going on to an upload, or to an error that the signal caused. */
  private static void waitForTheExit() {
    while (true) {
      LockSupport.park();
    }
  }

  /** Ends this JVM with its launcher, which SIGKILL would otherwise end without a word. */
  static void followParent() {
    Optional<ProcessHandle> parent = ProcessHandle.current().parent();
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (ProcessHandle.current().parent().equals(parent)) {
                LockSupport.parkNanos(POLL.toNanos());
              }
              orphaned = true;
              System.exit(TERMINATED);
            });
  }
}
