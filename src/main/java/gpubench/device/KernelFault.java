package gpubench.device;

import gpubench.BenchException;
import gpubench.Failure;

/**
 * A failure that the running kernel most likely caused, such as an illegal address, or a crash of
 * the child JVM during a launch. The child is lost, but the card is probably sound, so a new child
 * can go on with another kernel. A failure of the card or its driver is never a {@code
 * KernelFault}.
 */
public final class KernelFault extends BenchException {
  public KernelFault(String message) {
    super(Failure.STOPPED, message);
  }

  /** Whether a kernel most likely caused the error. Works in the parent and in the child alike. */
  public static boolean explains(BenchException error) {
    return error instanceof KernelFault
        || (error instanceof DriverException failed && failed.status().blamesAKernel());
  }
}
