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
}
