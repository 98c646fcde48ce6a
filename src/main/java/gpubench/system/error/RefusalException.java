package gpubench.system.error;

import java.util.function.Function;

/**
 * A compiler, a driver or the machine declined a request. Nothing was damaged, so the child JVM can
 * go on with other work.
 */
public abstract class RefusalException extends BenchException {
  protected RefusalException(String causeAndFix, Function<String, BenchException> sameKind) {
    super(2, causeAndFix, sameKind);
  }
}
