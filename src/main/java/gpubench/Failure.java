package gpubench;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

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

  /** Reads "{@code action}: Permission denied. {@code fix}". */
  public BenchException error(String action, IOException cause, String fix) {
    BenchException error = error(action + ": " + reason(cause) + ". " + fix);
    error.initCause(cause);
    return error;
  }

  // The commonest file errors carry only the path as their message.
  private static String reason(IOException cause) {
    return switch (cause) {
      case NoSuchFileException _ -> "No such file or folder";
      case AccessDeniedException _ -> "Permission denied";
      case FileAlreadyExistsException _, NotDirectoryException _ ->
          "A file of that name is in the way";
      case FileSystemException e when e.getReason() != null -> e.getReason();
      default -> String.valueOf(cause.getMessage());
    };
  }
}
