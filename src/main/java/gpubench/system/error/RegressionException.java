package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;

/** A comparison found a rate that is lower than its baseline allows. */
public class RegressionException extends BenchException {
  public RegressionException(String causeAndFix) {
    super(4, causeAndFix, RegressionException::new);
  }

  @FormatMethod
  public RegressionException(String format, Object... values) {
    this(String.format(format, values));
  }
}
