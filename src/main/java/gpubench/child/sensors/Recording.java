package gpubench.child.sensors;

import gpubench.results.Reading;
import gpubench.results.Telemetry;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a card's sensors before a step, after it, and on a thread of its own meanwhile. */
public final class Recording {
  private final Optional<Sensors> sensors;
  private final Function<Sensors, Reading> awaited;
  private final Optional<StepLog> log;

  /**
   * Takes the reading before the step, and so before its warm-up. The readings that the step waits
   * for go through {@code awaited}.
   */
  public Recording(Optional<Monitor> monitor, Function<Sensors, Reading> awaited) {
    this.awaited = awaited;
    sensors = monitor.map(card -> card.sensors);
    log =
        monitor.map(
            card -> {
              Reading before = awaited.apply(card.sensors);
              card.spells.add(Monitor.now(), before);
              return new StepLog(card.sensors.source(), before, card.spells);
            });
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
    readings.begin(Monitor.now(), atStart);
    ScheduledExecutorService sampler =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("telemetry").daemon().factory());
    var _ =
        sampler.scheduleWithFixedDelay(
            () -> readings.add(Monitor.now(), card.read()),
            Monitor.PERIOD.toMillis(),
            Monitor.PERIOD.toMillis(),
            TimeUnit.MILLISECONDS);
    try {
      timing.run();
      readings.end(Monitor.now(), awaited.apply(card));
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
}
