package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;

/** This machine lacks a device, library, program or folder that the work needs. */
public class UnavailableException extends RefusalException {
  public UnavailableException(String causeAndFix) {
    super(causeAndFix);
  }

  @FormatMethod
  public UnavailableException(String format, Object... values) {
    this(String.format(format, values));
  }

  /** Explains a failed file operation. {@code fix} is a sentence in the imperative. */
  public UnavailableException(String action, IOException cause, String fix) {
    this(FileTrouble.explain(action, cause, fix));
  }

  @Override
  public UnavailableException withMessage(String causeAndFix) {
    return new UnavailableException(causeAndFix);
  }
}
