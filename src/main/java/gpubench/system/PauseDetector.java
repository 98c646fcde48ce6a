package gpubench.system;

import java.util.concurrent.locks.LockSupport;

/**
 * Finds pauses by a thread that does nothing but wake up, and so is late only if all threads are.
 */
final class PauseDetector implements HostClock {
  static final PauseDetector INSTANCE = new PauseDetector();

  private static final long PERIOD_NANOS = 100_000_000;
  private static final long LEAST_PAUSE_NANOS = 500_000_000;

  private long lastAwake = System.nanoTime();
  private long paused;

  private PauseDetector() {
    Thread.ofPlatform()
        .name("pauses")
        .daemon()
        .start(
            () -> {
              while (true) {
                pausedNanos();
                LockSupport.parkNanos(PERIOD_NANOS);
              }
            });
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  // The caller may wake from a pause before the thread does, so it looks for itself.
  @Override
  public synchronized long pausedNanos() {
    long now = System.nanoTime();
    paused += now - lastAwake > LEAST_PAUSE_NANOS ? now - lastAwake : 0;
    lastAwake = now;
    return paused;
  }
}
