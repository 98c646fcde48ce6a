package gpubench.child.sensors;

import gpubench.results.Reading;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Watches one card for as long as a process measures it: before it is opened, and in each step. */
public final class Monitor {
  static final int SAMPLES_PER_SECOND = 5;
  static final Duration PERIOD = Duration.ofSeconds(1).dividedBy(SAMPLES_PER_SECOND);

  final Sensors sensors;
  final Spells spells = new Spells();

  public Monitor(Sensors sensors) {
    this.sensors = sensors;
  }

  /**
   * Returns the signs that another program is using the card, which has {@code memoryMib}. Call it
   * before gpubench opens the card. {@code notes} gets remarks for the user.
   */
  public List<String> signsOfUse(long memoryMib, Consumer<String> notes) {
    Supplier<Reading> readAndFollow =
        () -> {
          Reading reading = sensors.readBeforeOpening();
          spells.add(now(), reading);
          return reading;
        };
    return new OtherUse(memoryMib, notes)
        .watch(readAndFollow, () -> LockSupport.parkNanos(PERIOD.toNanos()));
  }

  static double now() {
    return System.nanoTime() / 1e9;
  }
}
