package gpubench.child.sensors;

import gpubench.results.Reading;
import gpubench.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Watches one card for as long as a process measures it: before it is opened, and in each step. */
public final class Monitor {
  static final int SAMPLES_PER_SECOND = 5;
  static final Duration PERIOD = Duration.ofSeconds(1).dividedBy(SAMPLES_PER_SECOND);
  private static final int QUIET_READINGS = SAMPLES_PER_SECOND;
  private static final int SECONDS_WITH_A_PROCESS = 3;
  private static final int SECONDS_WITHOUT_A_PROCESS = 10;
  private static final double BUSY_WATTS = 100;
  // The driver keeps several hundred MiB for itself, and more on a large card.
  private static final double TAKEN_MIB = 1024;

  public final Sensors sensors;
  final Spells spells = new Spells();

  public Monitor(Sensors sensors) {
    this.sensors = sensors;
  }

  /**
   * Returns the signs that another program is using the card, which has {@code memoryMib}. Call it
   * before gpubench opens the card. {@code notes} gets remarks for the user.
   *
   * <p>This goes by the load, since a container may hide the other program's process. A load that
   * dies down is no evidence: a card with ECC scrubs its memory while its driver starts, and the
   * readings lag behind the previous run. Memory in use is no evidence by itself either, because a
   * GH200 keeps the pages of a process that has ended.
   */
  public List<String> signsOfUse(long memoryMib, Consumer<String> notes) {
    Runnable pause = () -> LockSupport.parkNanos(PERIOD.toNanos());
    return watch(() -> follow(sensors.read(false)), pause, memoryMib, notes);
  }

  /** Notes a reading that is taken outside the timed work, and returns it. */
  Reading follow(Reading reading) {
    spells.add(now(), reading);
    return reading;
  }

  static double now() {
    return System.nanoTime() / 1e9;
  }

  /**
   * Returns the signs of use that do not die down. An idle and empty card costs one reading, and
   * any other card is watched until it has been quiet for a second. {@code pause} waits for one
   * sampling period.
   */
  static List<String> watch(
      Supplier<Reading> sensors, Runnable pause, long memoryMib, Consumer<String> notes) {
    Reading reading = sensors.get();
    if (signsOfLoad(reading).isEmpty() && takenMemory(reading, memoryMib).isEmpty()) {
      return List.of();
    }
    int quietInARow = 0;
    for (int periods = 1; quietInARow < QUIET_READINGS; periods++) {
      pause.run();
      reading = sensors.get();
      List<String> signs = signsOfLoad(reading);
      quietInARow = signs.isEmpty() ? quietInARow + 1 : 0;
      if (!signs.isEmpty() && periods >= secondsToWait(reading) * SAMPLES_PER_SECOND) {
        takenMemory(reading, memoryMib).ifPresent(signs::add);
        return signs;
      }
    }
    String idleBut = "note: the card was idle before the run, but ";
    takenMemory(reading, memoryMib).ifPresent(taken -> notes.accept(idleBut + taken + "."));
    return List.of();
  }

  private static int secondsToWait(Reading reading) {
    Integer processes = reading.otherProcesses();
    return processes != null && processes > 0 ? SECONDS_WITH_A_PROCESS : SECONDS_WITHOUT_A_PROCESS;
  }

  private static List<String> signsOfLoad(Reading reading) {
    List<String> signs = new ArrayList<>();
    Double busy = reading.busyPercent();
    if (busy != null && busy >= Reading.BUSY_PERCENT) {
      signs.add("it was " + Text.fixed(busy, 0) + "% busy");
    }
    Double watts = reading.watts();
    Double defaultLimit = reading.defaultLimitWatts();
    Double limit = defaultLimit != null ? defaultLimit : reading.powerLimitWatts();
    if (watts != null && limit != null && watts >= Math.max(BUSY_WATTS, limit / 2)) {
      signs.add("it drew " + Text.fixed(watts, 0) + " W");
    }
    return signs;
  }

  private static Optional<String> takenMemory(Reading reading, long memoryMib) {
    Double usedMib = reading.memoryUsedMib();
    double leastMib = Math.min(memoryMib / 4.0, Math.max(TAKEN_MIB, memoryMib / 64.0));
    if (usedMib == null || usedMib < leastMib) {
      return Optional.empty();
    }
    return Optional.of(Text.fixed(usedMib, 0) + " MiB of its memory were taken");
  }
}
