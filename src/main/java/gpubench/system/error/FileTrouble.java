package gpubench.system.error;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The causes of failed file operations, each with its cure. Only the error shows whether a disk is
 * full or read-only, and only the caller knows which option names another folder. A message joins
 * the two: "cannot write x: No space left on device. Free some space on that disk, or give --out
 * another folder."
 */
public enum FileTrouble {
  FULL("Free some space on that disk", "No space left on device"),
  QUOTA("Delete some of your files on that disk to get below your quota", "quota exceeded"),
  FILE_LIMIT("Raise the limit on a file's size (ulimit -f)", "File too large"),
  OPEN_FILES("Raise the limit on open files (ulimit -n)", "Too many open files"),
  IN_THE_WAY("Move the file that is in the way", "is in the way", "Not a directory"),
  FOLDER("Move the folder that has the file's name", "Is a directory"),
  LONG_NAME("Shorten the path", "File name too long"),
  LINK_LOOP("Repair the symbolic link, which leads to itself", "levels of symbolic links"),
  LOST_DISK(
      "Check that the disk or network volume is still mounted and sound",
      "Input/output error",
      "Stale file handle",
      "Transport endpoint is not connected"),
  READ_ONLY("Mount that disk for writing", "Read-only file system"),
  FORBIDDEN("Give this user permission for it", "Permission denied", "Operation not permitted");

  private final String cure;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> reasons;

  FileTrouble(String cure, String... reasons) {
    this.cure = cure;
    this.reasons = List.of(reasons);
  }

  /** Returns the failed action, the system's reason, and the cure if the reason is a known one. */
  public static String explain(String action, IOException error) {
    FileTrouble trouble = behind(error);
    return action + ": " + reason(error) + "." + (trouble == null ? "" : " " + trouble.cure + ".");
  }

  /** Also offers the caller's own fix, which is a sentence in the imperative. */
  static String explain(String action, IOException error, String fix) {
    FileTrouble trouble = behind(error);
    // These two limits are the process's, so another folder would not help.
    if (trouble == OPEN_FILES || trouble == FILE_LIMIT) {
      return explain(action, error);
    }
    String advice =
        trouble == null
            ? fix
            : trouble.cure + ", or " + Character.toLowerCase(fix.charAt(0)) + fix.substring(1);
    return action + ": " + reason(error) + ". " + advice;
  }

  private static @Nullable FileTrouble behind(IOException error) {
    for (FileTrouble trouble : values()) {
      if (trouble.reasons.stream().anyMatch(reason(error)::contains)) {
        return trouble;
      }
    }
    return null;
  }

  // The commonest file errors carry only the path as their message.
  private static String reason(IOException error) {
    return switch (error) {
      case NoSuchFileException _ -> "No such file or folder";
      case AccessDeniedException _ -> "Permission denied";
      case FileAlreadyExistsException _, NotDirectoryException _ ->
          "A file of that name is in the way";
      case FileSystemException e when e.getReason() != null -> e.getReason();
      default -> String.valueOf(error.getMessage());
    };
  }
}
