package gpubench.system;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/**
 * The real clock. It detects pauses with a thread that does nothing but wake up ten times a second,
 * and which is therefore late only if the whole process has stood still. The thread starts when
 * pauses are first asked for.
 */
final class SystemClock implements HostClock {
  static final SystemClock INSTANCE = new SystemClock();

  private static final Duration PERIOD = Duration.ofMillis(100);
  private static final long SHORTEST_PAUSE_NANOS = 500_000_000;

  private boolean watching;
  private long lastAwake;
  private long pausedNanos;

  private SystemClock() {}

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public void sleep(Duration length) {
    LockSupport.parkNanos(length.toNanos());
  }

  // The caller may wake from a pause before the watching thread does, so every call looks for one.
  @Override
  public synchronized long pausedNanos() {
    long now = nanos();
    if (!watching) {
      watching = true;
      Thread.ofPlatform().name("pauses").daemon().start(this::watchForPauses);
    } else if (now - lastAwake > SHORTEST_PAUSE_NANOS) {
      pausedNanos += now - lastAwake;
    }
    lastAwake = now;
    return pausedNanos;
  }

  private void watchForPauses() {
    while (true) {
      pausedNanos();
      sleep(PERIOD);
    }
  }
}
