package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;

/** A kernel gave a wrong hash, or a stored result does not match its checksums or samples. */
public class WrongResultsException extends BenchException {
  public WrongResultsException(String causeAndFix) {
    super(1, causeAndFix, WrongResultsException::new);
  }

  @FormatMethod
  public WrongResultsException(String format, Object... values) {
    this(String.format(format, values));
  }
}
