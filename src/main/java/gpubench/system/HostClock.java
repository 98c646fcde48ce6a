package gpubench.system;

/** The host's clock, which also knows for how long the whole process was paused. */
public interface HostClock {
  long nanos();

  /** Returns the length of all pauses so far, as by SIGSTOP or a frozen container. */
  long pausedNanos();

  static HostClock ofThisProcess() {
    return PauseDetector.INSTANCE;
  }
}
