package gpubench.system.error;

/**
 * A compiler, a driver or the machine declined a request. Nothing was damaged, so the child JVM can
 * go on with other work.
 */
public abstract class RefusalException extends BenchException {
  protected RefusalException(String causeAndFix) {
    super(2, causeAndFix);
  }
}
