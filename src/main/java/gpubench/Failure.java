package gpubench;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;

/** Why something could not be done. The kind decides the exit status. */
public enum Failure {
  WRONG_RESULTS(1),
  BAD_INPUT(2),
  UNAVAILABLE(2),
  COMPILE_ERROR(2),
  OUT_OF_MEMORY(2),
  STOPPED(3),
  REGRESSION(4);

  private final int exitStatus;

  Failure(int exitStatus) {
    this.exitStatus = exitStatus;
  }

  public int exitStatus() {
    return exitStatus;
  }

  public BenchException error(String causeAndFix) {
    return new BenchException(this, causeAndFix);
  }

  /** The user's text belongs among the values, never in the format. */
  @FormatMethod
  public BenchException error(String format, Object... values) {
    return error(String.format(format, values));
  }

  /**
   * Reads "{@code action}: Permission denied. {@code fix}". Where the error shows its cause, the
   * cure for that cause comes first, and replaces a guess in {@code fix} such as "a writable
   * folder" or "Free some space".
   */
  public BenchException error(String action, IOException cause, String fix) {
    BenchException error = error(action + ": " + FileTrouble.explain(cause, fix));
    error.initCause(cause);
    return error;
  }
}
