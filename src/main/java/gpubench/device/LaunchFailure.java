package gpubench.device;

import gpubench.system.error.StoppedException;

/**
 * A launch crashed its process or ended in an error. Either the kernel or the device is at fault.
 */
public final class LaunchFailure extends StoppedException {
  public LaunchFailure(String message) {
    super(message);
  }
}
