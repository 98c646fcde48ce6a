package gpubench.device;

import gpubench.BenchException;
import gpubench.Failure;

/** A driver call that returned an error code. */
public final class DriverException extends BenchException {
  private final int status;

  public DriverException(String call, int status, String statusName, boolean outOfMemory) {
    super(
        outOfMemory ? Failure.OUT_OF_MEMORY : Failure.STOPPED,
        call + " failed with " + statusName + " (" + status + ")");
    this.status = status;
  }

  public int status() {
    return status;
  }

  /** The check for a library whose codes have no names here. */
  public static void requireZero(String call, int status) {
    if (status != 0) {
      throw Failure.UNAVAILABLE.error(call + " failed with status " + status);
    }
  }
}
