package gpubench.child.timing;

import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.util.function.Supplier;

/** Equal launches that the {@link Timer} times, and the count of them. */
abstract class LaunchSeries {
  private static final int MOST_IMPOSSIBLE_IN_A_ROW = 8;
  private static final int MOST_PAUSED_IN_A_ROW = 30;

  /** By device events: the launch, any writing of its messages, and the checks around it. */
  record Elapsed(long nanos, long messageNanos, long checkNanos) {
    long all() {
      return nanos + messageNanos + checkNanos;
    }
  }

  /** The launches that count, or are in the queue and may yet. */
  long launched;

  long counted;
  long impossible;
  long paused;
  long eventNanos;
  long latestNanos;

  /** The wall time of all launches, apart from those that a pause took in. */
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

  /** One launch that the host delayed must not rule out all after it, so each miss halves this. */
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
