package gpubench.system;

/** What the child is waiting for, so that the error for a hang or a crash can name the cause. */
public enum Awaited {
  DRIVER(
      "the driver",
      "the driver's start",
      "Check the driver with 'gpubench devices', or try the other lane."),
  COMPILER(
      "the compiler",
      "a compile",
      "Check the pack's source and the host's load, or try another compiler or lane."),
  FIRST_LAUNCH(
      "the driver's compiler or the kernel",
      "a first launch, at which the driver generates the code",
      "If the pack's kernel was edited, check its loops and memory accesses; if not, check the"
          + " host's load."),
  LAUNCH(
      "the device",
      "a launch",
      "If the pack's kernel was edited, check its loops and memory accesses; if not, check the"
          + " card."),
  REFERENCE(
      "the CPU reference",
      "the CPU's hashes or cache",
      "The device is not at fault. Check the host's load and memory."),
  SENSORS(
      "the card's management library",
      "a reading of the sensors",
      "Check the driver with the vendor's own tool.");

  private final String who;
  private final String what;
  private final String advice;

  Awaited(String who, String what, String advice) {
    this.who = who;
    this.what = what;
    this.advice = advice;
  }

  /** Returns the error for a deadline that has passed. */
  public String hung(long seconds) {
    return String.format(
        "%s hung: no answer for %s s, while waiting for %s. %s", who, seconds, what, advice);
  }

  /** Returns the end of a sentence about a process that died. */
  public String during() {
    return "while waiting for " + what;
  }

  public boolean isALaunch() {
    return this == LAUNCH || this == FIRST_LAUNCH;
  }

  /**
   * Returns the hint about a custom kernel if there is one for a launch, and else the usual advice.
   */
  public String advice(String faultHint) {
    return isALaunch() && !faultHint.isEmpty() ? faultHint : advice;
  }
}
