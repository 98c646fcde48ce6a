package gpubench.device;

import gpubench.system.error.Limits;
import gpubench.system.error.UnavailableException;

/** A native library cannot be loaded. The message is the reason that the system's loader gave. */
public final class MissingLibrary extends UnavailableException {
  public MissingLibrary(String loadersReason) {
    super(loadersReason);
  }

  /** Adds the fix that follows from the loader's reason. */
  public MissingLibrary withFix(String fixIfAbsent) {
    return new MissingLibrary(getMessage() + ". " + fix(fixIfAbsent));
  }

  private String fix(String fixIfAbsent) {
    String reason = getMessage();
    if (reason.contains("file too short") || reason.contains("invalid ELF header")) {
      return "That file is empty or damaged, as in an image that was saved from a running GPU"
          + " container. Remove it, or install it again.";
    }
    if (reason.contains("wrong ELF class")) {
      return "That file is for 32-bit programs. Install the 64-bit library.";
    }
    if (reason.contains("Permission denied")) {
      return "Let this user read that file.";
    }
    if (reason.contains("version `GLIBC_")) {
      return "It needs a newer C library. Install a build that is made for this system.";
    }
    if (reason.contains("version `") || reason.contains("undefined symbol")) {
      return "It needs another version of a library that is loaded already. Put the folder with"
          + " that version first on LD_LIBRARY_PATH.";
    }
    if (reason.contains("failed to map segment")) {
      return Limits.ofThisProcess()
          .explain(reason)
          .orElse("Its disk is probably mounted noexec. Use a folder that allows programs.");
    }
    return fixIfAbsent;
  }
}
