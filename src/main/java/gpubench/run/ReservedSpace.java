package gpubench.run;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Disk space held back, so that a run can still record that the disk filled. */
final class ReservedSpace {
  private static final int BYTES = 256 << 10;

  private @Nullable FileChannel file;

  /** The file is unlinked at once, so not even a killed run leaves it behind. */
  ReservedSpace(Path folder) {
    // Random, since a file system may compress.
    byte[] filler = new byte[BYTES];
    new SplittableRandom().nextBytes(filler);
    try {
      file =
          FileChannel.open(
              folder.resolve(".reserved"),
              StandardOpenOption.CREATE_NEW,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      file.write(ByteBuffer.wrap(filler));
    } catch (IOException _) {
      // The run can do without, and its own writes will report the disk.
    }
  }

  void release() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException _) {
      // The space is as free as it will get.
    }
  }
}
