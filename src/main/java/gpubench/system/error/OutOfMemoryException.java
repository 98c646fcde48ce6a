package gpubench.system.error;

import com.google.errorprone.annotations.FormatMethod;

/** The device or the host has too little free memory for the work. */
public class OutOfMemoryException extends RefusalException {
  public OutOfMemoryException(String causeAndFix) {
    super(causeAndFix, OutOfMemoryException::new);
  }

  @FormatMethod
  public OutOfMemoryException(String format, Object... values) {
    this(String.format(format, values));
  }
}
