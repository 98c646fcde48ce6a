package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import gpubench.system.Folders;
import gpubench.system.Patience;
import gpubench.system.Progress;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.system.error.FileTrouble;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The results.md of an output folder, to which each complete run adds a row.
 *
 * <p>The file is the user's: it may hold notes and other tables, and several processes may add rows
 * at once. So a row is added under a lock, {@link Tables} finds its place, and {@link PendingEdit}
 * makes the write safe against a crash. Each thread needs its own object.
 */
public final class ResultsFile {
  static final int MAX_MIB = 64;
  private static final String SET_ASIDE = "results.md.saved-";

  private final Path folder;
  public final Path path;

  // While this is set, the new row is in the file or in the edit's copy, and a retry adds none.
  private @Nullable PendingEdit begun;

  public ResultsFile(Path folder) {
    this.folder = folder;
    path = folder.resolve("results.md");
  }

  /** Fails before the run if its row could not be added afterwards. */
  public void requireWritable() {
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.delete(Files.writeString(Files.createTempFile(folder, ".gpubench", ""), "probe"));
    } catch (IOException e) {
      throw new BadInputException("cannot write to " + folder, e, "Give --out another folder.");
    }
    try {
      if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
        requireWritableText();
      }
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write to " + path, e, "Choose another --out, which gets a new results.md.");
    }
  }

  private void requireWritableText() throws IOException {
    if (Files.notExists(path)) {
      throw new BadInputException(
          "%s is a link to %s, which does not exist. Create that file, or delete the link.",
          path, Files.readSymbolicLink(path));
    }
    BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
    if (!file.isRegularFile() || file.size() > MAX_MIB << 20) {
      throw new BadInputException(
          "%s is not a plain file of at most %s MiB. Move it away, or choose another --out.",
          path, MAX_MIB);
    }
    FileChannel.open(path, WRITE).close();
    finishPendingEdits();
    if (Files.readString(path, ISO_8859_1).contains("\0")) {
      throw new BadInputException(
          "%s is not UTF-8 text, so no row can be added to it. Save it as UTF-8, or choose another"
              + " --out.",
          path);
    }
  }

  /** Adds the row, and retries for a while if the file is locked or cannot be written. */
  public void append(ResultsRow row, Consumer<String> notes) throws IOException {
    add(row, false, notes);
  }

  /**
   * Adds the row of a stored run. If that fails, it warns the user with the command that adds the
   * row by hand, and returns false.
   */
  public boolean addRowOf(Path runFolder, boolean unlessThere, Progress user) {
    Path row = runFolder.resolve(StoredFolder.ROW);
    try {
      // The cells are escaped anew, since another machine may have written them.
      List<String> lines =
          Files.readAllLines(row).stream()
              .filter(line -> !line.isBlank())
              .map(line -> Markdown.row(Markdown.cells(line)))
              .toList();
      add(new ResultsRow(lines.getFirst(), lines.getLast()), unlessThere, user::note);
      return true;
    } catch (IOException e) {
      user.note(howToAdd(row, e));
      return false;
    }
  }

  /** Returns the warning for a row that this object failed to add, with a command that adds it. */
  public String howToAdd(Path row, IOException cause) {
    String file = Shell.word(path.toString());
    String advice = "To add it, use: (echo; cat " + Shell.word(row.toString()) + ") >> " + file;
    if (begun != null) {
      advice =
          String.format(
              "The file may be half written, but its whole text and the row are in %s. The next run"
                  + " repairs it. To do that now, use: cp %s %s",
              begun.copy(), Shell.word(begun.copy().toString()), file);
    }
    return FileTrouble.explain("warning: cannot add the row to " + path, cause) + " " + advice;
  }

  private void add(ResultsRow row, boolean unlessThere, Consumer<String> notes) throws IOException {
    IOConsumer<FileChannel> attempt = file -> tryToAdd(file, row, unlessThere, notes);
    begun = null;
    Patience.retry(Patience.forAFileSystem(), () -> whileLocked(attempt));
    begun = null;
  }

  private void tryToAdd(
      FileChannel file, ResultsRow row, boolean unlessThere, Consumer<String> notes)
      throws IOException {
    for (PendingEdit edit : pendingEdits()) {
      finishOrSetAside(edit, file, notes);
    }
    byte[] old = PendingEdit.read(file);
    if (begun != null || (unlessThere && Tables.contains(old, row))) {
      return;
    }
    Tables.Insertion added = Tables.insertion(old, row);
    Path place = Files.isWritable(realFolder()) ? realFolder() : folder;
    byte[] text = added.text().getBytes(UTF_8);
    PendingEdit edit = PendingEdit.store(place, path, old, added.at(), text);
    begun = edit;
    try {
      finishOrSetAside(edit, file, notes);
    } catch (IOException e) {
      edit.undo(file, old);
      begun = null;
      throw e;
    }
  }

  private void finishOrSetAside(PendingEdit edit, FileChannel file, Consumer<String> notes)
      throws IOException {
    if (!edit.finish(file)) {
      Path kept = edit.copy().resolveSibling(SET_ASIDE + Text.stamp(Instant.now()));
      Files.move(edit.copy(), kept);
      notes.accept(
          String.format(
              "warning: %s was edited before a row had been fully added, so some of its text may"
                  + " be damaged. Compare it with %s, which has the earlier text whole. Then delete"
                  + " that copy.",
              path, kept));
    }
  }

  /** Repairs the file early if it can. Adding the row tries again, and reports any failure. */
  private void finishPendingEdits() {
    try {
      if (!pendingEdits().isEmpty()) {
        whileLocked(file -> IOConsumer.forEach(pendingEdits(), edit -> edit.finish(file)));
      }
    } catch (IOException _) {
      // Another process may be in the middle of its own edit.
    }
  }

  /** If results.md is a link, an edit's copy lies beside the link's target or beside the link. */
  private List<PendingEdit> pendingEdits() throws IOException {
    return Stream.of(realFolder(), folder.toRealPath())
        .distinct()
        .flatMap(each -> PendingEdit.in(each).stream())
        .toList();
  }

  private Path realFolder() throws IOException {
    return path.toRealPath().resolveSibling("");
  }

  private void whileLocked(IOConsumer<FileChannel> work) throws IOException {
    // A file lock belongs to the whole process, so it does not keep this process's threads apart.
    synchronized (ResultsFile.class) {
      try (FileChannel file = FileChannel.open(path, CREATE, READ, WRITE);
          Closeable _ = lock(file)) {
        work.accept(file);
      }
    }
  }

  /**
   * Locks the file. Where the file system has no locks, a marker folder is the lock, since only one
   * process can create it.
   */
  private Closeable lock(FileChannel file) throws IOException {
    FileLock lock;
    try {
      lock = file.tryLock();
    } catch (IOException noLocks) {
      Path marker = folder.resolve(".results.md.lock");
      Instant stale = Instant.now().minus(Patience.forAnOptionalPart());
      if (Files.exists(marker) && Files.getLastModifiedTime(marker).toInstant().isBefore(stale)) {
        // The process that made it was killed.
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

  /** Finds where a row goes in a results.md, changing none of the bytes that are there. */
  private static final class Tables {
    // Latin-1 maps each byte to one character and back, whatever the file's real encoding.
    private static final String BYTE_ORDER_MARK = latin1("\uFEFF");
    private static final Pattern CELL_BORDER = Pattern.compile("(?<!\\\\)\\|");
    private static final Pattern RULE = Pattern.compile("[:| \t]*+-[-:| \t]*+");
    private static final Pattern FENCE = Pattern.compile("`{3,}+[^`]*+|~~~.*+");
    // Only this much of a line is read. No header is longer, and the start of a line shows its
    // kind.
    private static final int LONGEST_LOOK = 1 << 16;

    /** Text to insert before the byte at offset {@code at}. */
    record Insertion(int at, String text) {}

    /** A line's text without spaces around it, and where the next line starts. */
    private record TextLine(String text, int end) {}

    private final byte[] file;

    private Tables(byte[] file) {
      this.file = file;
    }

    /** The row joins the last table with its header, or starts a table at the end. */
    static Insertion insertion(byte[] file, ResultsRow row) {
      Tables tables = new Tables(file);
      String newline = tables.newline();
      OptionalInt tableEnd = tables.endOfTable(cells(latin1(row.header())).toList());
      int at = tableEnd.orElse(file.length);
      String before = at > 0 && !endsALine(file[at - 1]) ? newline : "";
      if (tableEnd.isEmpty() && file.length > 0 && !tables.endsWithABlankLine(newline)) {
        before += newline;
      }
      String text = tableEnd.isPresent() ? row.line() : String.join(newline, row.table());
      return new Insertion(at, before + text + newline);
    }

    static boolean contains(byte[] file, ResultsRow row) {
      return new String(file, ISO_8859_1).contains(latin1(row.line()));
    }

    private OptionalInt endOfTable(List<String> header) {
      OptionalInt found = OptionalInt.empty();
      boolean inCodeBlock = false;
      boolean inComment = false;
      TextLine line = lineAt(0);
      while (line.end < file.length) {
        TextLine next = lineAt(line.end);
        String text = line.text;
        if (text.startsWith(BYTE_ORDER_MARK)) {
          text = text.substring(BYTE_ORDER_MARK.length()).strip();
        }
        inCodeBlock ^= text.length() > 2 && FENCE.matcher(text).matches();
        inComment = (inComment || text.startsWith("<!--")) && !text.contains("-->");
        boolean mayBeAHeader = !inCodeBlock && !inComment && text.length() >= header.size();
        if (mayBeAHeader && isRule(next) && cells(text).toList().equals(header)) {
          for (TextLine below = lineAt(next.end); isRow(below); below = lineAt(below.end)) {
            next = below;
          }
          found = OptionalInt.of(next.end);
        }
        line = next;
      }
      return found;
    }

    // A line above a rule is the header of the next table.
    private boolean isRow(TextLine line) {
      TextLine next = lineAt(line.end);
      return cells(line.text).limit(2).count() > 1 && !(next.text.contains("|") && isRule(next));
    }

    private static boolean isRule(TextLine line) {
      return line.text.contains("-") && RULE.matcher(line.text).matches();
    }

    private TextLine lineAt(int start) {
      int end = start;
      while (end < file.length && !endsALine(file[end])) {
        end++;
      }
      boolean pair = end + 1 < file.length && file[end] == '\r' && file[end + 1] == '\n';
      return new TextLine(
          new String(file, start, Math.min(end - start, LONGEST_LOOK), ISO_8859_1).strip(),
          Math.min(file.length, end + (pair ? 2 : 1)));
    }

    /** Returns the first line's ending. */
    private String newline() {
      int end = lineAt(0).end;
      if (end == 0 || !endsALine(file[end - 1])) {
        return "\n";
      }
      return file[end - 1] == '\r' ? "\r" : end > 1 && file[end - 2] == '\r' ? "\r\n" : "\n";
    }

    private boolean endsWithABlankLine(String newline) {
      int length = Math.min(file.length, 2 * newline.length());
      return new String(file, file.length - length, length, ISO_8859_1).equals(newline + newline);
    }

    private static boolean endsALine(byte character) {
      return character == '\n' || character == '\r';
    }

    private static Stream<String> cells(String line) {
      return CELL_BORDER.splitAsStream(line).map(String::strip).filter(cell -> !cell.isEmpty());
    }

    private static String latin1(String text) {
      return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
  }
}
