package gpubench.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.stored.Row;
import gpubench.system.AtomicFile;
import gpubench.text.Markdown;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;

/** The results.md of an output folder. */
public record ResultsFile(Path folder) {
  private static final int MAX_MIB = 64;

  Path path() {
    return folder.resolve("results.md");
  }

  /** Finds out before the run what would otherwise fail after it. */
  public void requireWritable() {
    Path failing = folder;
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.delete(Files.writeString(Files.createTempFile(folder, ".gpubench", ""), "probe"));
      failing = path();
      if (Files.exists(path(), LinkOption.NOFOLLOW_LINKS)) {
        BasicFileAttributes file = Files.readAttributes(path(), BasicFileAttributes.class);
        if (!file.isRegularFile() || file.size() > MAX_MIB << 20) {
          throw Failure.BAD_INPUT.error(
              "%s is not a plain file of at most %s MiB. Move it away, or choose another --out.",
              path(), MAX_MIB);
        }
        FileChannel.open(path(), StandardOpenOption.WRITE).close();
        if (Files.readString(path(), ISO_8859_1).contains("\0")) {
          throw Failure.BAD_INPUT.error(
              path()
                  + " is not UTF-8 text, so no row can be added to it. Save it as UTF-8, or choose"
                  + " another --out.");
        }
      }
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot write to " + failing, e, "Give --out a writable folder.");
    }
  }

  /** Safe beside other processes that append at the same time. */
  void append(Row row) throws IOException {
    while (!tryAppend(row)) {
      Thread.onSpinWait();
    }
  }

  /** Adds a verified row.md, and escapes its cells anew since another machine wrote them. */
  public void appendStored(List<String> table, boolean unlessThere) throws IOException {
    List<String> lines =
        table.stream()
            .filter(line -> !line.isBlank())
            .map(line -> Markdown.row(Markdown.cells(line)))
            .toList();
    if (!unlessThere
        || !Files.exists(path())
        || !new String(Files.readAllBytes(path()), UTF_8).contains(lines.getLast())) {
      append(new Row(lines.getFirst(), lines.getLast()));
    }
  }

  private boolean tryAppend(Row row) throws IOException {
    Files.write(path(), new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    Path file = path().toRealPath();
    List<Object> before = identity(file);
    try (FileChannel channel =
            FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
        FileLock _ = channel.lock()) {
      // Whoever held the lock before has replaced the file, and this lock is on the old one.
      if (!identity(file).equals(before)) {
        return false;
      }
      AtomicFile.replace(
          file, ResultsTables.withRow(Channels.newInputStream(channel).readAllBytes(), row));
      return true;
    }
  }

  // A file system may reuse an inode number at once, but every append makes the file longer.
  private static List<Object> identity(Path file) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    return Arrays.asList(attributes.fileKey(), attributes.size());
  }
}
