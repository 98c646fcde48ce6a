package gpubench.device;

import gpubench.BenchException;
import gpubench.Failure;

/** A driver's library that does not load, as against one that loads and then fails. */
public final class MissingLibrary extends BenchException {
  public MissingLibrary(String loadersReason) {
    super(Failure.UNAVAILABLE, loadersReason);
  }

  public MissingLibrary withFix(String fix) {
    return new MissingLibrary(getMessage() + ". " + fix);
  }
}
