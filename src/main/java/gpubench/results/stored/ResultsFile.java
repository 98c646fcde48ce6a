package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.Folders;
import gpubench.system.Patience;
import gpubench.system.Progress;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.system.error.StoppedException;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** The results.md of an output folder. */
public record ResultsFile(Path folder) {
  static final int MAX_MIB = 64;
  private static final String SET_ASIDE = "results.md.saved-";

  public Path path() {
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
        if (Files.notExists(path())) {
          throw new BadInputException(
              "%s is a link to %s, which does not exist. Create that file, or delete the link.",
              path(), Files.readSymbolicLink(path()));
        }
        BasicFileAttributes file = Files.readAttributes(path(), BasicFileAttributes.class);
        if (!file.isRegularFile() || file.size() > MAX_MIB << 20) {
          throw new BadInputException(
              "%s is not a plain file of at most %s MiB. Move it away, or choose another --out.",
              path(), MAX_MIB);
        }
        FileChannel.open(path(), StandardOpenOption.WRITE).close();
        finishPendingEdits();
        if (Files.readString(path(), ISO_8859_1).contains("\0")) {
          throw new BadInputException(
              path()
                  + " is not UTF-8 text, so no row can be added to it. Save it as UTF-8, or choose"
                  + " another --out.");
        }
      }
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write to " + failing,
          e,
          failing.equals(folder)
              ? "Give --out a writable folder."
              : "Another --out would get a new results.md.");
    }
  }

  /** Safe beside other processes that append at the same time. */
  public void append(Row row, Consumer<String> notes) throws IOException {
    new Addition(this, row, false, notes).run();
  }

  /**
   * Adds the row of a stored run. If that fails, it warns the user with the command that adds the
   * row by hand, and returns false.
   */
  public boolean addRowOf(Path runFolder, boolean unlessThere, Progress user) {
    Path row = runFolder.resolve(StoredFolder.ROW);
    try {
      appendStored(Files.readAllLines(row), unlessThere, user::note);
      return true;
    } catch (IOException e) {
      user.note(howToAdd(row, e));
      return false;
    }
  }

  /** Adds a verified row.md, and escapes its cells anew since another machine wrote them. */
  void appendStored(List<String> table, boolean unlessThere, Consumer<String> notes)
      throws IOException {
    List<String> lines =
        table.stream()
            .filter(line -> !line.isBlank())
            .map(line -> Markdown.row(Markdown.cells(line)))
            .toList();
    new Addition(this, new Row(lines.getFirst(), lines.getLast()), unlessThere, notes).run();
  }

  /** Returns a warning with the command that adds a row by hand. */
  public String howToAdd(Path row, IOException cause) {
    String file = Shell.word(path().toString());
    String advice;
    if (cause instanceof HalfWritten failed) {
      advice =
          String.format(
              "The file may be half written, but its whole text and the row are in %s. The next run"
                  + " repairs it. To do that now, use: cp %s %s",
              failed.copy, Shell.word(failed.copy), file);
    } else {
      advice = "To add it, use: (echo; cat " + Shell.word(row.toString()) + ") >> " + file;
    }
    IOException reason = cause instanceof HalfWritten failed ? failed.reason : cause;
    return "warning: "
        + new StoppedException("cannot add the row to " + path(), reason, advice).getMessage();
  }

  /** A write that failed and could not be undone. The row is in the copy. */
  private static final class HalfWritten extends IOException {
    private final String copy;
    private final IOException reason;

    HalfWritten(Path copy, IOException cause) {
      super(cause);
      this.copy = copy.toString();
      reason = cause;
    }
  }

  /** The attempts to add one row. */
  private static final class Addition {
    private final ResultsFile results;
    private final Row row;
    private final boolean unlessThere;
    private final Consumer<String> notes;

    // While this is set, the row is in the file or in the copy, and a retry must not add it again.
    private @Nullable PendingEdit stored;

    Addition(ResultsFile results, Row row, boolean unlessThere, Consumer<String> notes) {
      this.results = results;
      this.row = row;
      this.unlessThere = unlessThere;
      this.notes = notes;
    }

    void run() throws IOException {
      try {
        Patience.retry(Patience.forAFileSystem(), () -> results.whileLocked(this::attempt));
      } catch (IOException e) {
        throw stored == null ? e : new HalfWritten(stored.copy(), e);
      }
    }

    private void attempt(FileChannel file) throws IOException {
      for (PendingEdit edit : results.pendingEdits()) {
        if (!edit.finish(file)) {
          setAside(edit.copy());
        }
      }
      byte[] old = PendingEdit.read(file);
      if (stored != null || (unlessThere && ResultsTables.contains(old, row))) {
        return;
      }
      ResultsTables.Insertion added = ResultsTables.insertion(old, row);
      Path home = results.realFolder();
      PendingEdit edit =
          PendingEdit.store(
              Files.isWritable(home) ? home : results.folder(),
              results.path(),
              old,
              added.at(),
              added.text().getBytes(UTF_8));
      stored = edit;
      try {
        if (!edit.finish(file)) {
          setAside(edit.copy());
        }
      } catch (IOException e) {
        edit.undo(file, old);
        stored = null;
        throw e;
      }
    }

    private void setAside(Path copy) throws IOException {
      Path kept = Files.move(copy, copy.resolveSibling(SET_ASIDE + Text.stamp(Instant.now())));
      notes.accept(
          String.format(
              "warning: %s was edited before a row had been fully added, so some of its text may"
                  + " be damaged. Compare it with %s, which has the earlier text whole. Then delete"
                  + " that copy.",
              results.path(), kept));
    }
  }

  /** Repairs the file early if it can. Adding the row tries again, and reports any failure. */
  private void finishPendingEdits() {
    try {
      if (!pendingEdits().isEmpty()) {
        whileLocked(
            file -> {
              for (PendingEdit edit : pendingEdits()) {
                edit.finish(file);
              }
            });
      }
    } catch (IOException _) {
      // Another process may be in the middle of its own edit.
    }
  }

  /** A copy lies beside the file that a link leads to, or beside the link if it could not. */
  private List<PendingEdit> pendingEdits() throws IOException {
    return Stream.of(realFolder(), folder.toRealPath())
        .distinct()
        .flatMap(each -> PendingEdit.in(each).stream())
        .toList();
  }

  private Path realFolder() throws IOException {
    return path().toRealPath().resolveSibling("");
  }

  private void whileLocked(IOConsumer<FileChannel> work) throws IOException {
    // A file lock belongs to the whole process, so it does not keep this process's threads apart.
    synchronized (ResultsFile.class) {
      try (FileChannel file =
              FileChannel.open(
                  path(),
                  StandardOpenOption.CREATE,
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE);
          Closeable _ = lock(file)) {
        work.accept(file);
      }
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
