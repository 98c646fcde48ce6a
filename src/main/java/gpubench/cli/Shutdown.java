package gpubench.cli;

import gpubench.system.Patience;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Saves and prints what was measured when a signal ends the process. A pod may allow only seconds.
 */
final class Shutdown {
  private static final Duration LIMIT = Duration.ofMillis(2500);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int TERMINATED = 143;

  private static volatile boolean orphaned;

  private Shutdown() {}

  /** Whether this JVM is exiting because the older JVM that launched it was killed. */
  static boolean isOrphaned() {
    return orphaned;
  }

  /** Runs the work at exit, with a timeout in case the terminal or the disk is stuck. */
  static void atExit(Runnable lastWork) {
    atExit(lastWork, LIMIT);
  }

  static void atExit(Runnable lastWork, Duration limit) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> runWithin(limit, lastWork)));
  }

  private static void runWithin(Duration limit, Runnable work) {
    try {
      Thread.ofPlatform().daemon().start(work).join(limit);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Does the work, and then runs {@code report} exactly once, even if the work fails. If a signal
   * ends the work, {@code interruption} runs before the report.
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

  /** Makes this JVM exit when its launcher is gone, since the launcher cannot pass a SIGKILL on. */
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
