package gpubench.testing;

import gpubench.system.HostClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** A clock on which time passes only when somebody sleeps or advances it. */
public final class SimulatedClock implements HostClock {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private final AtomicLong nanos = new AtomicLong();
  private final AtomicLong pausedNanos = new AtomicLong();

  public void advance(long byNanos) {
    nanos.addAndGet(byNanos);
  }

  /** Lets time pass while the whole process stands still. */
  public void pause(long forNanos) {
    advance(forNanos);
    pausedNanos.addAndGet(forNanos);
  }

  @Override
  public long nanos() {
    return nanos.get();
  }

  @Override
  public Instant now() {
    return START.plusNanos(nanos());
  }

  @Override
  public void sleep(Duration length) {
    advance(length.toNanos());
  }

  @Override
  public long pausedNanos() {
    return pausedNanos.get();
  }
}
