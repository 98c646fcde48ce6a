package gpubench.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.option.Patience;
import gpubench.stored.Row;
import gpubench.system.Folders;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.IOUtils;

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
    Patience.retry(
        Patience.forAFileSystem(),
        () -> {
          try (FileChannel file =
                  FileChannel.open(
                      path(),
                      StandardOpenOption.CREATE,
                      StandardOpenOption.READ,
                      StandardOpenOption.WRITE);
              Closeable _ = lock(file)) {
            insert(file, row);
          }
        });
  }

  /** Returns a warning with the command that adds a row by hand. */
  public String howToAdd(Path row, IOException cause) {
    return "warning: "
        + Failure.STOPPED
            .error(
                "cannot add the row to " + path(),
                cause,
                "To add it, use: (echo; cat "
                    + Text.shellWord(row.toString())
                    + ") >> "
                    + Text.shellWord(path().toString()))
            .getMessage();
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
        || !Files.readString(path(), ISO_8859_1)
            .contains(new String(lines.getLast().getBytes(UTF_8), ISO_8859_1))) {
      append(new Row(lines.getFirst(), lines.getLast()));
    }
  }

  /** Writes in place, so that the file keeps its owner, its links and any mount. */
  private static void insert(FileChannel file, Row row) throws IOException {
    if (file.size() > (2L * MAX_MIB) << 20) {
      throw new IOException("It has grown far beyond " + MAX_MIB + " MiB");
    }
    byte[] old = IOUtils.toByteArray(Channels.newInputStream(file), file.size());
    ResultsTables.Insertion added = ResultsTables.insertion(old, row);
    byte[] bytes = added.text().getBytes(UTF_8);
    ByteBuffer rest =
        ByteBuffer.allocate(bytes.length + old.length - added.at())
            .put(bytes)
            .put(old, added.at(), old.length - added.at());
    int moved = old.length - added.at();
    try {
      // The file grows first, so that a full disk shows before a byte that is there has moved.
      write(file, rest.slice(moved, bytes.length), old.length);
      file.force(false);
    } catch (IOException e) {
      file.truncate(old.length);
      throw e;
    }
    write(file, rest.slice(0, moved), added.at());
    file.force(false);
  }

  private static void write(FileChannel file, ByteBuffer bytes, long at) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes, at + bytes.position());
    }
  }

  /**
   * Where the file system has no locks, a folder stands for one, since only one process can make
   * it.
   */
  private Closeable lock(FileChannel file) throws IOException {
    FileLock lock;
    try {
      lock = file.tryLock();
    } catch (IOException noLocks) {
      Path marker = folder.resolve(".results.md.lock");
      if (Files.exists(marker)
          && Files.getLastModifiedTime(marker)
              .toInstant()
              .plus(Patience.forAnOptionalPart())
              .isBefore(Instant.now())) {
        // Its maker was killed.
        Files.delete(marker);
      }
      Files.createDirectory(marker);
      return () -> Folders.discard(marker);
    }
    if (lock == null) {
      throw new IOException("Another process holds its lock");
    }
    return lock::release;
  }
}
