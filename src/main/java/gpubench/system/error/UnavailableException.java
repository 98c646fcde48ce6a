package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;

/** This machine lacks a device, library, program or folder that the work needs. */
public class UnavailableException extends RefusalException {
  public UnavailableException(String causeAndFix) {
    super(causeAndFix, UnavailableException::new);
  }

  @FormatMethod
  public UnavailableException(String format, Object... values) {
    this(String.format(format, values));
  }

  /** Explains a failed file operation. {@code fix} is a sentence in the imperative. */
  public UnavailableException(String action, IOException cause, String fix) {
    this(FileTrouble.explain(action, cause, fix));
  }
}
