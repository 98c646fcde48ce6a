package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;

/**
 * Work that had begun could not go on, as after a crash, a hang or a signal. If this is thrown in
 * the child JVM, the state of the device is unknown, so the child makes no further call to it.
 */
public class StoppedException extends BenchException {
  public StoppedException(String causeAndFix) {
    super(3, causeAndFix, StoppedException::new);
  }

  @FormatMethod
  public StoppedException(String format, Object... values) {
    this(String.format(format, values));
  }

  /** Explains a failed file operation. {@code fix} is a sentence in the imperative. */
  public StoppedException(String action, IOException cause, String fix) {
    this(FileTrouble.explain(action, cause, fix));
  }
}
