package gpubench.child.timing;

import gpubench.child.kernel.OpenDevice;
import gpubench.text.Text;
import java.util.Optional;

/** Holds the device's events against the wall clock, over all launches of a step. */
final class ClockCheck {
  private static final double TOLERANCE = 1.1;
  // A busy host can take this long between two launches, and stall for that long once.
  private static final long GAP_NANOS = 1_000_000;
  private static final long STALL_NANOS = 250_000_000;

  private final OpenDevice openDevice;
  private long launches;
  private long launchesThatAgree;
  private long eventNanos;
  private long wallNanos;

  ClockCheck(OpenDevice openDevice) {
    this.openDevice = openDevice;
  }

  /**
   * Whether one launch cannot have taken that long. {@code sinceQueued} bounds its time from above.
   * The time since the launch before it is no such bound from below, since the host may have been
   * late, so a short time must also be unlike the {@code usual} one.
   */
  static boolean isImpossible(long event, long usual, long sinceQueued, long sincePrevious) {
    return event < 0
        || event > TOLERANCE * sinceQueued + GAP_NANOS
        || (4 * event < usual && 4 * event + GAP_NANOS < sincePrevious);
  }

  /** {@code event} takes in every kernel that was queued with the launch. */
  void add(long event, long wall) {
    launches++;
    launchesThatAgree += wall <= TOLERANCE * event + GAP_NANOS ? 1 : 0;
    eventNanos += event;
    wallNanos += wall;
  }

  /** Says how the clocks disagree. A host that is late now and then does not make them. */
  Optional<String> disagreement() {
    long slack = launches * GAP_NANOS + (openDevice.timerWasWrong() ? 0 : STALL_NANOS);
    boolean tooShort =
        wallNanos > TOLERANCE * eventNanos + slack
            && (3 * launchesThatAgree < 2 * launches || wallNanos > 1.5 * eventNanos + slack);
    if (!tooShort && eventNanos <= TOLERANCE * wallNanos + slack) {
      return Optional.empty();
    }
    openDevice.noteWrongTimer();
    return Optional.of(
        String.format(
            "the device's event timer gives %s s for launches that took %s s by the wall clock",
            Text.figure(eventNanos / 1e9, 1), Text.figure(wallNanos / 1e9, 1)));
  }
}
