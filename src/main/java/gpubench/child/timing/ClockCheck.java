package gpubench.child.timing;

import gpubench.child.kernel.OpenDevice;
import gpubench.text.Text;
import java.util.Optional;

/** Compares the device's event times with the wall clock, to catch a faulty timer. */
final class ClockCheck {
  private static final double TOLERANCE = 1.1;
  // A busy host can leave a gap between any two launches, and can stall once in a step.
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
   * Whether a launch's event time is impossible. It cannot exceed the time since the launch was
   * queued. It can be far less than the time since the previous launch ended, because the host may
   * have been late, so a short time is impossible only if it is also far less than the {@code
   * usual} one.
   */
  static boolean isImpossible(long event, long usual, long sinceQueued, long sincePrevious) {
    return event < 0
        || event > TOLERANCE * sinceQueued + GAP_NANOS
        || (4 * event < usual && 4 * event + GAP_NANOS < sincePrevious);
  }

  /** Adds a launch. {@code event} includes every kernel that was queued with it. */
  void add(long event, long wall) {
    launches++;
    launchesThatAgree += wall <= TOLERANCE * event + GAP_NANOS ? 1 : 0;
    eventNanos += event;
    wallNanos += wall;
  }

  /** Says how the clocks disagree, if they do. A host that is late now and then is allowed for. */
  Optional<String> disagreement() {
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
