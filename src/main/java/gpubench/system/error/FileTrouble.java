package gpubench.system.error;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The cause of a failed file operation, with its cure. A caller knows which option names the folder
 * and how to go on afterwards, but only the error shows whether the disk is full or read-only.
 */
enum FileTrouble {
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

  // A caller's advice often assumes a full disk or a missing permission, in these words.
  private static final String GUESS_OF_A_FULL_DISK = "Free some space";
  private static final String GUESS_OF_NO_PERMISSION = " a writable ";

  private final String cure;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> reasons;

  FileTrouble(String cure, String... reasons) {
    this.cure = cure;
    this.reasons = List.of(reasons);
  }

  /**
   * Returns a message such as "{@code action}: Permission denied. {@code advice}". If the advice
   * assumes another cause than the error shows, that part of it is replaced.
   */
  static String explain(String action, IOException error, String advice) {
    String reason = reason(error);
    return action
        + ": "
        + reason
        + ". "
        + Stream.of(values())
            .filter(trouble -> trouble.reasons.stream().anyMatch(reason::contains))
            .findFirst()
            .map(trouble -> trouble.corrected(advice))
            .orElse(advice);
  }

  private String corrected(String advice) {
    if (advice.startsWith(GUESS_OF_A_FULL_DISK)) {
      return cure + advice.substring(GUESS_OF_A_FULL_DISK.length());
    }
    if (!advice.contains(GUESS_OF_NO_PERMISSION)) {
      return cure + ". " + advice;
    }
    return switch (this) {
      case READ_ONLY, FORBIDDEN -> advice;
      // These limits are the process's, so another folder would not help.
      case OPEN_FILES, FILE_LIMIT -> cure + ".";
      default ->
          cure
              + ", or "
              + Character.toLowerCase(advice.charAt(0))
              + advice.substring(1).replace(GUESS_OF_NO_PERMISSION, " another ");
    };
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
