package gpubench.telemetry;

import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads a card's sensors before a step, after it, and on a thread of its own meanwhile. */
public final class Recording {
  private static final long PERIOD_MILLIS = 200;

  private final Optional<Sensors> sensors;
  private final Optional<Reading> before;
  private volatile @Nullable StepLog log;

  /** Takes the reading before the step, and so before its warm-up. */
  public Recording(Optional<Sensors> sensors) {
    this.sensors = sensors;
    before = sensors.map(Sensors::read);
  }

  public void during(Runnable timing) {
    if (sensors.isEmpty()) {
      timing.run();
      return;
    }
    Sensors card = sensors.get();
    Reading atStart = card.read();
    StepLog started = new StepLog(card.source(), before.orElseThrow(), now(), atStart);
    log = started;
    ScheduledExecutorService sampler =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("telemetry").daemon().factory());
    var _ =
        sampler.scheduleWithFixedDelay(
            () -> started.add(now(), card.read()),
            PERIOD_MILLIS,
            PERIOD_MILLIS,
            TimeUnit.MILLISECONDS);
    try {
      timing.run();
      started.end(now(), card.read());
    } finally {
      sampler.shutdown();
    }
  }

  /** Returns null without sensors. {@code hashes} is 0 where several kernels took turns. */
  public @Nullable Telemetry summary(long hashes) {
    StepLog started = log;
    return started == null ? null : started.summary(hashes);
  }

  private static double now() {
    return System.nanoTime() / 1e9;
  }
}
