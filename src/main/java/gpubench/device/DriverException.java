package gpubench.device;

import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;

/** A driver call that returned an error code. The message ends with the advice for that code. */
public final class DriverException extends StoppedException {
  private final String call;
  private final transient DriverStatus status;

  public DriverException(String call, DriverStatus status) {
    super(message(call, status, status.advice()));
    this.call = call;
    this.status = status;
  }

  public DriverStatus status() {
    return status;
  }

  public boolean isOutOfMemory() {
    return status.cause() == DriverStatus.Cause.MEMORY;
  }

  /** Returns a refusal in place of this error if the driver only lacked memory. */
  public BenchException orOutOfMemory() {
    return isOutOfMemory() ? new OutOfMemoryException(getMessage()) : this;
  }

  /** Returns the call and its status without advice, for a caller that knows more of the cause. */
  public String failedCall() {
    return failedCall(call, status);
  }

  /** Returns the message with other advice in place of the status's own. */
  public String messageWith(String advice) {
    return message(call, status, advice);
  }

  /** The check for a library whose codes have no names here. */
  public static void requireZero(String call, int status) {
    if (status != 0) {
      throw new UnavailableException(call + " failed with status " + status);
    }
  }

  private static String failedCall(String call, DriverStatus status) {
    return call + " failed with " + status.title();
  }

  private static String message(String call, DriverStatus status, String advice) {
    return "the device failed: " + failedCall(call, status) + ". " + advice;
  }
}
