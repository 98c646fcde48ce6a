package gpubench.device;

import gpubench.text.Setting;

/** How long one launch should take: short enough for a display's watchdog. */
public final class LaunchLength {
  // Below the limit of 250 ms, since launches vary.
  private static final int LONGEST_MILLIS = 220;

  private static final long LONGEST_ON_A_CPU_NANOS = 110_000_000;

  private LaunchLength() {}

  /** Returns the length of a batch. A CPU reaches its full rate in much shorter launches. */
  public static long ofABatch(DeviceInfo device) {
    boolean cpu = device.kind() == DeviceInfo.Kind.CPU;
    return cpu ? Math.min(targetNanos(), LONGEST_ON_A_CPU_NANOS) : targetNanos();
  }

  /** A user may ask for shorter launches, as for a card that also draws the desktop. */
  public static long targetNanos() {
    var chosen = Setting.ofVariable("GPUBENCH_LAUNCH_MS", System.getenv());
    return 1_000_000L * chosen.map(set -> set.integer(1, LONGEST_MILLIS)).orElse(LONGEST_MILLIS);
  }
}
