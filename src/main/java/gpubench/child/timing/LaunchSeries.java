package gpubench.child.timing;

import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.util.function.Supplier;

/** A series of equal launches that {@link KernelTimer} times, with their counts and total times. */
abstract class LaunchSeries {
  private static final int MOST_IMPOSSIBLE_IN_A_ROW = 8;
  private static final int MOST_PAUSED_IN_A_ROW = 30;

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
   * Returns the time to expect of a launch. One slow launch must not make all later ones look
   * impossibly fast, so the time is halved for each launch in a row that was left out.
   */
  long usualNanos() {
    return Math.min(latestNanos, counted == 0 ? latestNanos : eventNanos / counted)
        >> impossibleInARow;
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
}
