package gpubench.child.sensors;

import gpubench.results.Reading;
import gpubench.results.Telemetry;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records a card's sensors during one step. It takes a reading before and after the timed work, and
 * five each second meanwhile, on a thread of its own. On a device without sensors it only runs the
 * work.
 *
 * <pre>{@code
 * recording.during(() -> timeTheLaunches());
 * Telemetry telemetry = recording.summary(hashes);
 * }</pre>
 */
public final class Recording {
  private final Function<Sensors, Reading> awaited;
  private @Nullable Sensors sensors;
  private @Nullable StepLog log;

  /**
   * Takes the reading before the step, and so before its warm-up. {@code awaited} takes each
   * reading that the step must wait for, so that the caller can give it a timeout.
   */
  public Recording(Optional<Monitor> monitor, Function<Sensors, Reading> awaited) {
    this.awaited = awaited;
    if (monitor.isPresent()) {
      sensors = monitor.get().sensors;
      Reading before = monitor.get().follow(awaited.apply(sensors));
      log = new StepLog(sensors.source(), before, monitor.get().spells);
    }
  }

  /** Runs the timed work while the sensors are sampled. Several calls add up to one record. */
  public void during(Runnable timing) {
    Sensors card = sensors;
    StepLog readings = log;
    if (card == null || readings == null) {
      timing.run();
      return;
    }
    Reading atStart = awaited.apply(card);
    readings.begin(Monitor.now(), atStart);
    ScheduledExecutorService sampler =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("telemetry").daemon().factory());
    Runnable sample = () -> readings.add(Monitor.now(), card.read(true));
    long period = Monitor.PERIOD.toMillis();
    var _ = sampler.scheduleWithFixedDelay(sample, period, period, TimeUnit.MILLISECONDS);
    try {
      timing.run();
      readings.end(Monitor.now(), awaited.apply(card));
    } finally {
      sampler.shutdown();
    }
  }

  /** Returns null without sensors. {@code hashes} is 0 where several kernels took turns. */
  public @Nullable Telemetry summary(long hashes) {
    return log == null ? null : log.summary(hashes);
  }

  /** A card without sensors is taken to have settled. */
  public boolean hasSettled() {
    return log == null || log.summary(0).hasSettled();
  }
}
