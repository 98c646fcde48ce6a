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
}
