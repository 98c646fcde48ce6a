package gpubench.device;

import gpubench.BenchException;
import gpubench.Failure;

/**
 * A failure of the card, its driver or the host's set-up, such as an uncorrectable ECC error. No
 * kernel is to blame and no later figure could be trusted, so it ends a run at any step.
 */
public final class CardFault extends BenchException {
  public CardFault(String message) {
    super(Failure.STOPPED, message);
  }

  /** Whether the error is such a failure. Works in the parent and in the child alike. */
  public static boolean explains(BenchException error) {
    if (error instanceof DriverException failed) {
      return failed.status().cause().isTheCardOrHost();
    }
    return error instanceof CardFault;
  }
}
