package gpubench.results.stored;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import gpubench.system.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/**
 * An insertion into results.md that can be finished after a crash.
 *
 * <p>The file is changed in place, so that it keeps its owner, its links and any mount. Such a
 * write can stop at any byte. So the whole new text is first stored in a copy, as a write-ahead
 * log. The copy's name, {@code results.md.pending-AT-LENGTH}, says which of its bytes are new. From
 * the copy, the next process can therefore work out both the old text and the new. If results.md is
 * a mix of those two, the write was cut off and can be finished. If it holds anything else, the
 * user has edited it. The caller holds the file's lock throughout.
 */
record PendingEdit(Path copy, int at, int length) {
  private static final String PREFIX = "results.md.pending-";
  private static final Pattern NAME =
      Pattern.compile(Pattern.quote(PREFIX) + "(\\d{1,9})-(\\d{1,9})");
  private static final int MAX_MIB = 2 * ResultsFile.MAX_MIB;

  /** Stores the copy in that folder, with the permissions of {@code original}. */
  static PendingEdit store(Path folder, Path original, byte[] old, int at, byte[] added)
      throws IOException {
    ByteBuffer text = ByteBuffer.allocate(old.length + added.length);
    text.put(old, 0, at).put(added).put(old, at, old.length - at);
    Path copy = folder.resolve(PREFIX + at + "-" + added.length);
    // The name is fixed, so that the next edit removes what a kill leaves here.
    Path partial = folder.resolve("." + PREFIX + "partial");
    try {
      Files.deleteIfExists(partial);
      try (FileChannel channel = FileChannel.open(partial, CREATE_NEW, WRITE)) {
        copyPermissions(original, partial);
        write(channel, text.array(), 0, text.capacity());
      }
      Files.move(partial, copy, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      Folders.discard(partial);
      throw e;
    }
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    } catch (IOException _) {
      // Some network file systems cannot sync a folder.
    }
    return new PendingEdit(copy, at, added.length);
  }

  /** Returns the edits that were left unfinished in that folder. */
  static List<PendingEdit> in(Path folder) {
    List<PendingEdit> edits = new ArrayList<>();
    for (Path copy : Folders.list(folder, PREFIX + "*")) {
      Matcher name = NAME.matcher(copy.getFileName().toString());
      if (name.matches() && Files.isRegularFile(copy)) {
        int at = Integer.parseInt(name.group(1));
        edits.add(new PendingEdit(copy, at, Integer.parseInt(name.group(2))));
      }
    }
    return edits;
  }

  /**
   * Writes what the file still lacks, and deletes the copy. Returns false and changes nothing if
   * the user has edited the half-written file, since finishing the write could destroy those edits.
   */
  boolean finish(FileChannel file) throws IOException {
    byte[] after;
    try (FileChannel stored = FileChannel.open(copy)) {
      after = read(stored);
    }
    if (at + length > after.length) {
      return false;
    }
    byte[] before = Arrays.copyOf(after, after.length - length);
    System.arraycopy(after, at + length, before, at, before.length - at);
    if (!isBetween(before, read(file), after)) {
      return false;
    }
    overwrite(file, after);
    Folders.discard(copy);
    return true;
  }

  /** Gives the file its old text again after a failed write, and deletes the copy. */
  void undo(FileChannel file, byte[] old) throws IOException {
    overwrite(file, old);
    file.truncate(old.length);
    file.force(true);
    Files.delete(copy);
  }

  static byte[] read(FileChannel file) throws IOException {
    if (file.size() > MAX_MIB << 20) {
      throw new IOException("It has grown far beyond " + ResultsFile.MAX_MIB + " MiB");
    }
    return IOUtils.toByteArray(Channels.newInputStream(file.position(0)), file.size());
  }

  /**
   * Whether each byte is the old one or the new one. After a power loss, the bytes by which a file
   * grew may also be zeros. Text that was appended later is ignored.
   */
  private static boolean isBetween(byte[] before, byte[] present, byte[] after) {
    for (int i = 0; i < Math.min(present.length, after.length); i++) {
      if (present[i] != after[i] && present[i] != (i < before.length ? before[i] : 0)) {
        return false;
      }
    }
    return present.length >= before.length;
  }

  /** Makes the file start with that text, and writes only the span that differs. */
  private static void overwrite(FileChannel file, byte[] text) throws IOException {
    byte[] present = read(file);
    // The file grows first, so that a full disk shows before a byte that is there has moved.
    write(file, text, present.length, text.length);
    int from = 0;
    int to = Math.min(present.length, text.length);
    while (from < to && present[from] == text[from]) {
      from++;
    }
    while (from < to && present[to - 1] == text[to - 1]) {
      to--;
    }
    write(file, text, from, to);
  }

  private static void write(FileChannel file, byte[] text, int from, int to) throws IOException {
    for (int next = from; next < to; ) {
      next += file.write(ByteBuffer.wrap(text, next, to - next), next);
    }
    file.force(false);
  }

  private static void copyPermissions(Path from, Path to) {
    try {
      Files.setPosixFilePermissions(to, Files.getPosixFilePermissions(from));
    } catch (IOException _) {
      // A FAT or SMB volume gives all its files the same permissions.
    }
  }
}
