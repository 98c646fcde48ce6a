package gpubench.telemetry;

import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a card's sensors before a step, after it, and on a thread of its own meanwhile. */
public final class Recording {
  private static final long PERIOD_MILLIS = 200;

  private final Optional<Sensors> sensors;
  private final Function<Sensors, Reading> awaited;
  private final Optional<StepLog> log;

  /**
   * Takes the reading before the step, and so before its warm-up. The readings that the step waits
   * for go through {@code awaited}.
   */
  public Recording(Optional<Sensors> sensors, Function<Sensors, Reading> awaited) {
    this.sensors = sensors;
    this.awaited = awaited;
    log = sensors.map(card -> new StepLog(card.source(), awaited.apply(card)));
  }

  /** Several calls add up. */
  public void during(Runnable timing) {
    if (sensors.isEmpty()) {
      timing.run();
      return;
    }
    Sensors card = sensors.get();
    StepLog readings = log.orElseThrow();
    Reading atStart = awaited.apply(card);
    readings.begin(now(), atStart);
    ScheduledExecutorService sampler =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("telemetry").daemon().factory());
    var _ =
        sampler.scheduleWithFixedDelay(
            () -> readings.add(now(), card.read()),
            PERIOD_MILLIS,
            PERIOD_MILLIS,
            TimeUnit.MILLISECONDS);
    try {
      timing.run();
      readings.end(now(), awaited.apply(card));
    } finally {
      sampler.shutdown();
    }
  }

  /** Returns null without sensors. {@code hashes} is 0 where several kernels took turns. */
  public @Nullable Telemetry summary(long hashes) {
    return log.map(readings -> readings.summary(hashes)).orElse(null);
  }

  /** A card without sensors is taken to have settled. */
  public boolean hasSettled() {
    return log.map(readings -> readings.summary(0).hasSettled()).orElse(true);
  }

  private static double now() {
    return System.nanoTime() / 1e9;
  }
}
