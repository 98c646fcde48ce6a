package gpubench.system;

import gpubench.system.error.BadInputException;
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
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Operations on files and folders that the JDK lacks. */
public final class Folders {
  private Folders() {}

  /** Returns the user's home folder. As in a shell, HOME counts before the password file. */
  public static Path home() {
    String home = System.getenv().getOrDefault("HOME", "");
    return Path.of(home.isEmpty() ? System.getProperty("user.home") : home);
  }

  /** Returns the entries that match the glob, sorted, or none if the folder cannot be read. */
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

  /** Makes a private folder under TMPDIR, or else under Java's temporary folder. */
  public static Path temporary() {
    String chosen = System.getenv().getOrDefault("TMPDIR", "");
    Path parent = Path.of(chosen.isEmpty() ? System.getProperty("java.io.tmpdir") : chosen);
    try {
      return Files.createTempDirectory(parent.toAbsolutePath(), "gpubench-");
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot make a temporary folder in " + parent, e, "Set TMPDIR to another folder.");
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
   * Whether a program can be written to the folder and run from there. If the folder does not
   * exist, its parent is tested.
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

  /** Deletes a file or a whole folder, and ignores errors. Symbolic links are not followed. */
  public static void discard(Path path) {
    if (!Files.isSymbolicLink(path)) {
      list(path, "*").forEach(Folders::discard);
    }
    path.toFile().delete();
  }

  /** Returns the text of a file in /proc or /sys, or "" if this machine does not have the file. */
  public static String systemValue(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      return "";
    }
  }

  /**
   * Returns the number that follows the label at the start of a line in such a file. "Unlimited"
   * gives no number, whether the file writes it as a word or, as cgroup v1 does, with 19 digits.
   */
  public static OptionalLong systemNumber(Path file, String label) {
    Matcher line =
        Pattern.compile("(?m)^" + label + "\\s*(\\d{1,18})\\b").matcher(systemValue(file));
    return line.find() ? OptionalLong.of(Long.parseLong(line.group(1))) : OptionalLong.empty();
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

  /** Refuses a folder that holds anything, so that none of the user's files is overwritten. */
  public static void requireNewOrEmpty(Path folder, String option) {
    if (Files.exists(folder) && !(Files.isDirectory(folder) && list(folder, "*").isEmpty())) {
      throw new BadInputException(
          "%s is not an empty folder. Give %s a new folder, or delete this one first.",
          folder, option);
    }
  }
}
