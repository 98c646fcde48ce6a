package gpubench.run;

import gpubench.system.HostClock;
import gpubench.system.Progress.Activity;
import java.util.Objects;

/** Estimates how long a run has left, from the usual lengths of the parts that it has yet to do. */
final class Forecast {
  private final HostClock clock;
  private final long start;
  private long partStart;
  private double partSeconds;
  private double laterSeconds;
  private double shareDone;

  Forecast(HostClock clock, double usualSeconds) {
    this.clock = clock;
    start = clock.nanos();
    partStart = start;
    laterSeconds = usualSeconds;
  }

  /** Notes that the run has reached a part which usually takes that long. */
  synchronized void begin(double usualSeconds) {
    partStart = clock.nanos();
    partSeconds = usualSeconds;
    laterSeconds = Math.max(0, laterSeconds - usualSeconds);
  }

  /** Returns the activity with the whole run's time left, and the share that is done. */
  synchronized Activity addTo(Activity activity) {
    double ofTheTiming = Objects.requireNonNullElse(activity.secondsLeft(), 0.0);
    double left = laterSeconds + Math.max(ofTheTiming, partSeconds - clock.secondsSince(partStart));
    double spent = clock.secondsSince(start);
    // A part that overruns must not make the bar shrink.
    shareDone = Math.max(shareDone, spent / Math.max(1, spent + left));
    return new Activity(activity.step(), activity.mhashPerS(), left, shareDone);
  }
}
