package gpubench.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One file that any user may lock. It holds the process id of its holder, and the system frees the
 * lock if that process dies.
 */
final class LockFile {
  /** The holder of a file that this process has locked for another entry of the device list. */
  static final String THIS_RUN = "this run, under another number";

  private static final String OWN_ID = String.valueOf(ProcessHandle.current().pid());

  // Closing any channel to a file drops the whole process's lock on it, so each is opened only
  // once. IN_USE also guards the other two fields.
  private static final Map<Path, FileChannel> IN_USE = new HashMap<>();
  private static final Map<Path, FileChannel> KEPT = new HashMap<>();
  private static boolean keeping;

  private final Path file;
  private boolean mine;

  LockFile(Path file) {
    this.file = file;
  }

  /** While this is on, a released file stays locked against other processes. */
  static void keepReleasedFiles(boolean keep) {
    synchronized (IN_USE) {
      keeping = keep;
      if (!keep) {
        KEPT.values().forEach(LockFile::close);
        KEPT.clear();
      }
    }
  }

  Path path() {
    return file;
  }

  /**
   * Takes the lock and returns nothing, or else returns who holds it. With {@code visit}, the
   * caller will use the device anyway, and leaves a mark in the file to tell the holder.
   */
  Optional<String> tryLock(boolean visit) throws IOException {
    synchronized (IN_USE) {
      if (IN_USE.containsKey(file)) {
        return mine ? Optional.empty() : Optional.of(THIS_RUN);
      }
      FileChannel kept = KEPT.remove(file);
      FileChannel channel = kept != null ? kept : open();
      try {
        if (kept == null && channel.tryLock() == null) {
          String pid = new String(Channels.newInputStream(channel).readNBytes(20), UTF_8).strip();
          if (visit) {
            channel.write(UTF_8.encode("\n"), pid.length());
          }
          return Optional.of(
              "another gpubench run" + (pid.matches("\\d+") ? " (process " + pid + ")" : ""));
        }
        IN_USE.put(file, channel);
        mine = true;
        channel.truncate(0).write(UTF_8.encode(OWN_ID));
        return Optional.empty();
      } finally {
        if (!mine) {
          channel.close();
        }
      }
    }
  }

  /** Whether another process has left its mark, which is a line break after the process id. */
  boolean wasVisited() throws IOException {
    synchronized (IN_USE) {
      FileChannel held = mine ? IN_USE.get(file) : null;
      return held != null && held.size() > OWN_ID.length();
    }
  }

  void release() {
    synchronized (IN_USE) {
      FileChannel held = mine ? IN_USE.remove(file) : null;
      mine = false;
      if (held != null && keeping) {
        KEPT.put(file, held);
      } else if (held != null) {
        close(held);
      }
    }
  }

  private static void close(FileChannel channel) {
    try {
      channel.close();
    } catch (IOException _) {
      // The lock ends with the process at the latest.
    }
  }

  // In /tmp, Linux refuses to open another user's file with the flag that would create it.
  private FileChannel open() throws IOException {
    try {
      Files.setPosixFilePermissions(
          Files.createFile(file), PosixFilePermissions.fromString("rw-rw-rw-"));
    } catch (FileAlreadyExistsException _) {
      // Lock files stay, since deleting one would race with the next taker.
    }
    return FileChannel.open(
        file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
  }
}
