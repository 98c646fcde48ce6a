package gpubench.system;

import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** Folder chores that the JDK leaves out. */
public final class Folders {
  private Folders() {}

  /** The entries that match the glob, sorted; none where the folder cannot be read. */
  public static List<Path> list(Path folder, String glob) {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
      stream.forEach(entries::add);
    } catch (IOException e) {
      return List.of();
    }
    Collections.sort(entries);
    return entries;
  }

  /** A new private folder under TMPDIR, or else under Java's temporary folder. */
  public static Path temporary() {
    String chosen = System.getenv().getOrDefault("TMPDIR", "");
    Path parent = Path.of(chosen.isEmpty() ? System.getProperty("java.io.tmpdir") : chosen);
    try {
      return Files.createTempDirectory(parent.toAbsolutePath(), "gpubench-");
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot make a temporary folder in " + parent, e, "Set TMPDIR to a writable folder.");
    }
  }

  /** Makes a folder of that name, or with a number after it where the name is taken. */
  public static Path createNew(Path parent, String name) throws IOException {
    for (int number = 1; ; number++) {
      try {
        return Files.createDirectory(parent.resolve(number == 1 ? name : name + "-" + number));
      } catch (FileAlreadyExistsException _) {
        // The next number may be free.
      }
    }
  }

  /**
   * Whether a program can be written to the folder and run from there. One that does not exist is
   * judged by its parent.
   */
  public static boolean takesPrograms(Path folder) {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !Files.exists(folder)) {
      return takesPrograms(parent);
    }
    try {
      Path program =
          Files.createTempFile(
              folder,
              ".gpubench",
              "",
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      boolean runs = Files.isExecutable(program);
      Files.delete(program);
      return runs;
    } catch (IOException e) {
      return false;
    }
  }

  /** Deletes what it can. Leftover scratch files are no reason to fail. */
  public static void discard(Path path) {
    if (!Files.isSymbolicLink(path)) {
      list(path, "*").forEach(Folders::discard);
    }
    path.toFile().delete();
  }

  /** A one-line system file's text, or "" where there is none. */
  public static String systemValue(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      return "";
    }
  }

  /** Replaces a file atomically: a reader, or a crash, sees either the old content or the new. */
  public static void replaceFile(Path file, byte[] content) throws IOException {
    Path temporary = file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID());
    try {
      Files.write(temporary, content, StandardOpenOption.CREATE_NEW, StandardOpenOption.DSYNC);
      if (Files.exists(file)
          && !Files.getPosixFilePermissions(file)
              .equals(Files.getPosixFilePermissions(temporary))) {
        Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(file));
      }
      Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}
