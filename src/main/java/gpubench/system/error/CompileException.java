package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;

/** A kernel does not compile, or the device refuses to launch it as it was compiled. */
public class CompileException extends RefusalException {
  public CompileException(String causeAndFix) {
    super(causeAndFix, CompileException::new);
  }

  @FormatMethod
  public CompileException(String format, Object... values) {
    this(String.format(format, values));
  }
}
