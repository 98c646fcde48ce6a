package gpubench.child.opencl;

import gpubench.system.Folders;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

/**
 * Makes the -I options of one build. OpenCL takes its options as one string, and not every driver
 * understands quotes. So a folder with a space in its path is held open, and named by its file
 * descriptor in /proc.
 */
final class IncludeOptions implements AutoCloseable {
  private final List<FileChannel> opened = new ArrayList<>();

  String option(String folder) {
    if (!folder.contains(" ")) {
      return "-I " + folder;
    }
    try {
      Path real = Files.createDirectories(Path.of(folder)).toRealPath();
      opened.add(FileChannel.open(real));
      for (Path descriptor : Folders.list(Path.of("/proc/self/fd").toRealPath(), "*")) {
        if (Files.isDirectory(descriptor) && Files.isSameFile(descriptor, real)) {
          return "-I " + descriptor;
        }
      }
      throw new NoSuchFileException(folder);
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot name " + folder + " through /proc",
          e,
          "Keep spaces out of TMPDIR and the pack's folders.");
    }
  }

  @Override
  public void close() {
    opened.forEach(folder -> Uncheck.run(folder::close));
  }
}
