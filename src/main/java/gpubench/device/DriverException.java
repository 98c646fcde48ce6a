package gpubench.device;

import gpubench.device.DriverStatus.FailedCall;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;

/**
 * A driver call that returned an error code, after which the state of the device is unknown. The
 * message ends with the advice for that code.
 *
 * <p>A lack of memory is thrown as {@link NoMemory} instead, because the device stays usable and
 * smaller work may still fit. Almost any call can report it, since drivers put off allocating
 * buffers and loading kernels until their first use. To handle every code alike, write {@code catch
 * (DriverException | NoMemory e)}.
 */
public final class DriverException extends StoppedException implements FailedCall {
  private final String failedCall;
  private final transient DriverStatus status;

  /** A driver call that failed for lack of memory. */
  public static final class NoMemory extends OutOfMemoryException implements FailedCall {
    private final DriverException failure;

    private NoMemory(DriverException failure) {
      super(failure.getMessage());
      this.failure = failure;
    }

    @Override
    public String failedCall() {
      return failure.failedCall;
    }

    @Override
    public DriverStatus status() {
      return failure.status;
    }
  }

  private DriverException(String failedCall, DriverStatus status) {
    super(message(failedCall, status.advice()));
    this.failedCall = failedCall;
    this.status = status;
  }

  /** Returns the exception for a call that returned the status. */
  public static BenchException of(String call, DriverStatus status) {
    DriverException failure = new DriverException(call + " failed with " + status.title(), status);
    return status.cause() == DriverStatus.Cause.MEMORY ? new NoMemory(failure) : failure;
  }

  /** Checks the status of a library whose codes have no table here. */
  public static void requireZero(String call, int status) {
    if (status != 0) {
      throw new UnavailableException(call + " failed with status " + status);
    }
  }

  @Override
  public String failedCall() {
    return failedCall;
  }

  @Override
  public DriverStatus status() {
    return status;
  }

  /** Returns the message with other advice in place of the status's own. */
  public String messageWith(String advice) {
    return message(failedCall, advice);
  }

  private static String message(String failedCall, String advice) {
    return "the device failed: " + failedCall + ". " + advice;
  }
}
