package gpubench.system;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Keeps a second process out of a folder, where the file system has locks. */
public record FolderLock(FileChannel channel) implements AutoCloseable {

  /** Locks the folder. Returns empty if another process holds the lock. */
  public static Optional<FolderLock> take(Path folder) throws IOException {
    FileChannel channel =
        FileChannel.open(
            folder.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() == null) {
        channel.close();
        return Optional.empty();
      }
    } catch (IOException _) {
      // Lustre and some NFS mounts have no locks, and the work matters more than the guard.
    }
    return Optional.of(new FolderLock(channel));
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException _) {
      // The lock ends with the process at the latest.
    }
  }
}
