package gpubench.system.error;

/** A measurement ended without the certainty that a yes or a no needs. */
public final class UnclearException extends BenchException {
  public UnclearException(String causeAndFix) {
    super(5, causeAndFix, UnclearException::new);
  }
}
