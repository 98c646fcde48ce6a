package gpubench.system;

import java.time.Duration;
import java.time.Instant;

/**
 * The host's clock. Code that measures a duration, sets a deadline or waits takes one of these in
 * place of {@link System#nanoTime}, so that a test can simulate hours without waiting for them.
 *
 * <pre>{@code
 * long start = clock.nanos();
 * work();
 * double seconds = clock.secondsSince(start);
 * }</pre>
 *
 * <p>The child has its clock from {@code OpenDevice.clock()}, and the parent from {@code
 * ChildStarter}.
 */
public interface HostClock {
  /** Returns a monotonic time, which is meaningful only as the difference from another. */
  long nanos();

  /** Returns the date and time. */
  Instant now();

  /** Waits for about that long. Like {@code LockSupport.parkNanos}, it may return early. */
  void sleep(Duration length);

  /** Returns how long the whole process has been paused so far, as by SIGSTOP or a frozen pod. */
  long pausedNanos();

  default double secondsSince(long startNanos) {
    return (nanos() - startNanos) / 1e9;
  }

  default double millisSince(long startNanos) {
    return (nanos() - startNanos) / 1e6;
  }

  static HostClock ofThisProcess() {
    return SystemClock.INSTANCE;
  }
}
