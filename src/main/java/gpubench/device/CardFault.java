package gpubench.device;

import gpubench.system.error.StoppedException;

/**
 * A failure of the card, its driver or the host's set-up, such as an uncorrectable ECC error. No
 * kernel is to blame and no later figure could be trusted, so it ends the run. Only the timing of
 * compilers survives it, because all rates have been checked by then.
 */
public final class CardFault extends StoppedException {
  public CardFault(String message) {
    super(message);
  }
}
