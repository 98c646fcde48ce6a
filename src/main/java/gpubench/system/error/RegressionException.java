package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;

/** The results are right, but a kernel or a card is slower or more limited than it should be. */
public class RegressionException extends BenchException {
  public RegressionException(String causeAndFix) {
    super(4, causeAndFix, RegressionException::new);
  }

  @FormatMethod
  public RegressionException(String format, Object... values) {
    this(String.format(format, values));
  }
}
