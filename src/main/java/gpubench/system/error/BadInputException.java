package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;

/** The user must correct an option, a pack or a file. */
public class BadInputException extends BenchException {
  public BadInputException(String causeAndFix) {
    super(2, causeAndFix, BadInputException::new);
  }

  @FormatMethod
  public BadInputException(String format, Object... values) {
    this(String.format(format, values));
  }

  /** Explains a failed file operation. {@code fix} is a sentence in the imperative. */
  public BadInputException(String action, IOException cause, String fix) {
    this(FileTrouble.explain(action, cause, fix));
  }
}
