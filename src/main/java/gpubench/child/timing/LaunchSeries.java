package gpubench.child.timing;

import gpubench.child.kernel.OpenDevice;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.util.Optional;
import java.util.function.Supplier;

/** A series of equal launches that {@link KernelTimer} times, with their counts and total times. */
abstract class LaunchSeries {
  private static final int MOST_IMPOSSIBLE_IN_A_ROW = 8;
  private static final int MOST_PAUSED_IN_A_ROW = 30;
  private static final double TOLERANCE = 1.1;
  // A busy host can leave a gap between any two launches, and can stall once in a step.
  private static final long GAP_NANOS = 1_000_000;
  private static final long STALL_NANOS = 250_000_000;

  /** The event times of a launch: for the kernel, for writing its messages, and for its checks. */
  record Elapsed(long nanos, long messageNanos, long checkNanos) {
    long all() {
      return nanos + messageNanos + checkNanos;
    }
  }

  /** The launches that have been counted or are still in the queue. */
  long launched;

  long counted;
  long impossible;
  long paused;
  long eventNanos;
  long latestNanos;

  /** The wall time of all launches, except those during which the process was paused. */
  long spentNanos;

  private int impossibleInARow;
  private int pausedInARow;

  /** Queues a launch. The supplier waits for it. */
  abstract Supplier<Elapsed> launch();

  abstract int l2FetchBytes();

  void count(Elapsed elapsed, long wallNanos) {
    counted++;
    impossibleInARow = 0;
    pausedInARow = 0;
    latestNanos = elapsed.nanos();
    eventNanos += elapsed.nanos();
    spentNanos += wallNanos;
  }

  /** Returns the mean event time of the launches that count. There must be one. */
  double meanNanos() {
    return Math.max(1, (double) eventNanos / counted);
  }

  /**
   * Whether a launch's event time is impossible. It cannot exceed the time since the launch was
   * queued. It can be far less than the time since the previous launch ended, because the host may
   * have been late, so a short time is impossible only if it is also far less than usual.
   */
  boolean isImpossible(long event, long sinceQueued, long sincePrevious) {
    long mean = counted == 0 ? latestNanos : eventNanos / counted;
    // One slow launch must not make all later ones look too fast, so each one left out halves this.
    long usual = Math.min(latestNanos, mean) >> impossibleInARow;
    return event < 0
        || event > TOLERANCE * sinceQueued + GAP_NANOS
        || (4 * event < usual && 4 * event + GAP_NANOS < sincePrevious);
  }

  void leaveOutAsPaused() {
    launched--;
    paused++;
    if (++pausedInARow == MOST_PAUSED_IN_A_ROW) {
      throw new StoppedException(
          "the process was paused during each of %s launches in a row, so there is no rate. Check"
              + " the host's load, and any limit on its CPU time.",
          pausedInARow);
    }
  }

  void leaveOutAsImpossible(long eventNanos, long wallNanos) {
    launched--;
    impossible++;
    spentNanos += wallNanos;
    if (++impossibleInARow == MOST_IMPOSSIBLE_IN_A_ROW) {
      throw new StoppedException(
          "the device's event timer gave impossible times for %s launches in a row, the last %s ms"
              + " where the wall clock has %s ms, so there is no rate. Try a newer driver, or on an"
              + " NVIDIA card the other --lane.",
          impossibleInARow, Text.fixed(eventNanos / 1e6, 3), Text.fixed(wallNanos / 1e6, 3));
    }
  }

  /** Compares the device's event times with the wall clock, to catch a faulty timer. */
  static final class ClockCheck {
    private long launches;
    private long launchesThatAgree;
    private long eventNanos;
    private long wallNanos;

    /** Adds a launch. {@code event} includes every kernel that was queued with it. */
    void add(long event, long wall) {
      launches++;
      launchesThatAgree += wall <= TOLERANCE * event + GAP_NANOS ? 1 : 0;
      eventNanos += event;
      wallNanos += wall;
    }

    /** Says how the clocks disagree, if they do. It allows for a host that is sometimes late. */
    Optional<String> disagreement(OpenDevice openDevice) {
      long slack = launches * GAP_NANOS + (openDevice.timerWasWrong ? 0 : STALL_NANOS);
      boolean tooShort =
          wallNanos > TOLERANCE * eventNanos + slack
              && (3 * launchesThatAgree < 2 * launches || wallNanos > 1.5 * eventNanos + slack);
      if (!tooShort && eventNanos <= TOLERANCE * wallNanos + slack) {
        return Optional.empty();
      }
      openDevice.timerWasWrong = true;
      return Optional.of(
          String.format(
              "the device's event timer gives %s s for launches that took %s s by the wall clock",
              Text.figure(eventNanos / 1e9, 1), Text.figure(wallNanos / 1e9, 1)));
    }
  }
}
