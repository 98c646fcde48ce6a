package gpubench.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Writes the files of an imagined machine under a folder that stands for its root. */
public final class FakeRoot {
  private FakeRoot() {}

  public static Path write(Path root, String file, String text) {
    Path path = root.resolve(file);
    try {
      Files.createDirectories(Objects.requireNonNull(path.getParent()));
      return Files.writeString(path, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives the process one soft limit, named as in /proc/self/limits but without "Max". */
  public static void ulimit(Path root, String name, long value) {
    write(
        root,
        "proc/self/limits",
        String.format("Max %-21s %-20s unlimited            units\n", name, value));
  }
}
