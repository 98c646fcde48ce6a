package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * A directory inside a zip. The zip is never unpacked, and one that exceeds the limits is refused.
 *
 * @param prefix the path inside the zip with a final slash, or "" for the zip's top
 */
record ZipDirectory(Zip zip, String prefix) implements Directory {
  private static final int MAX_ENTRIES = 100_000;
  private static final long MAX_TOTAL_MIB = 2048;

  /** Counts the entries of a zip and of all zips inside it, since the limits apply to the sum. */
  static final class Total {
    long entries;
    double bytes;
  }

  /** The zip stays open while its folders are in use, since each opening reads its whole index. */
  record Zip(String title, ZipFile file, NavigableMap<String, ZipEntry> entries, Total total) {}

  static boolean isZip(Path file) throws IOException {
    try (InputStream stream = Files.newInputStream(file)) {
      return new String(stream.readNBytes(2), ISO_8859_1).equals("PK");
    }
  }

  /** Returns the top of the zip. */
  static Directory of(Path file) throws IOException {
    return top(file, file.toString(), new Total());
  }

  @Override
  public String name() {
    return prefix.replaceFirst("(?s)(?:.*/)?([^/]*)/", "$1");
  }

  @Override
  public String title() {
    return zip.title + (prefix.isEmpty() ? "" : ":" + prefix.substring(0, prefix.length() - 1));
  }

  @Override
  public List<String> fileNames() {
    return children().stream().filter(name -> !name.endsWith("/")).toList();
  }

  @Override
  public List<Directory> subdirectories() {
    return children().stream()
        .filter(name -> name.endsWith("/"))
        .<Directory>map(name -> new ZipDirectory(zip, prefix + name))
        .sorted(Comparator.comparing(Directory::name))
        .toList();
  }

  @Override
  public InputStream open(String name) throws IOException {
    ZipEntry entry = zip.entries.get(prefix + name);
    if (entry == null) {
      throw new NoSuchFileException(name);
    }
    if (entry.getSize() > MAX_FILE_MIB << 20) {
      throw new IOException("It would unpack to over " + MAX_FILE_MIB + " MiB");
    }
    // ZipFile checks neither the size that an entry declares nor its CRC.
    try (CheckedInputStream trial = new CheckedInputStream(bounded(entry), new CRC32())) {
      if (trial.transferTo(OutputStream.nullOutputStream()) != entry.getSize()
          || trial.getChecksum().getValue() != entry.getCrc()) {
        throw new IOException("It is damaged");
      }
    }
    return bounded(entry);
  }

  /** Java reads a zip's index only from a file. An open file stays readable once it is deleted. */
  @Override
  public Directory unzip(String fileName) throws IOException {
    Path scratch = Folders.temporary();
    try (InputStream stream = open(fileName)) {
      Path copy = scratch.resolve("inner.zip");
      Files.copy(stream, copy);
      return top(copy, zip.title + ":" + prefix + fileName, zip.total);
    } finally {
      Folders.discard(scratch);
    }
  }

  /** Returns the names directly in this directory. A subdirectory's name ends in a slash. */
  private List<String> children() {
    List<String> names = new ArrayList<>();
    String key = zip.entries.higherKey(prefix);
    while (key != null && key.startsWith(prefix)) {
      int slash = key.indexOf('/', prefix.length());
      String child = slash < 0 ? key : key.substring(0, slash + 1);
      names.add(child.substring(prefix.length()));
      key = zip.entries.higherKey(slash < 0 ? child : child + Character.MAX_VALUE);
    }
    return names;
  }

  private InputStream bounded(ZipEntry entry) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(zip.file.getInputStream(entry))
        .setMaxCount(entry.getSize() + 1)
        .get();
  }

  private static Directory top(Path file, String title, Total total) throws IOException {
    ZipFile zip;
    try {
      // Names that are not marked as UTF-8 may be in any encoding.
      zip = new ZipFile(file.toFile(), ISO_8859_1);
    } catch (ZipException | EOFException e) {
      throw refusal(title, "it is cut short or damaged. Copy it again");
    }
    total.entries += zip.size();
    total.bytes += zip.stream().mapToDouble(ZipEntry::getSize).sum();
    if (total.entries > MAX_ENTRIES || total.bytes > MAX_TOTAL_MIB << 20) {
      String limits = MAX_TOTAL_MIB + " MiB or " + MAX_ENTRIES + " files";
      throw refusal(
          title, "it would unpack to over " + limits + ". Unpack it, and name the folder");
    }
    return new ZipDirectory(new Zip(title, zip, entriesByName(zip, title), total), "");
  }

  private static NavigableMap<String, ZipEntry> entriesByName(ZipFile zip, String title) {
    NavigableMap<String, ZipEntry> entries = new TreeMap<>();
    for (ZipEntry entry : Collections.list(zip.entries())) {
      // Some of Windows's tools write backslashes.
      String name = entry.getName().replace('\\', '/').replaceFirst("^\\./", "");
      if (name.matches("(?s)/.*|\\p{Alpha}:.*|(.*/)?\\.\\.(/.*)?")) {
        String fix = "Zip the folder again from its parent";
        throw refusal(title, "its entry " + name + " leads out of the folder. " + fix);
      }
      if (entries.put(name, entry) != null && !name.endsWith("/") && !StoredFolder.isLitter(name)) {
        throw refusal(
            title, "it has two entries called " + name + ". Zip the folder into a new file");
      }
    }
    return entries;
  }

  private static BenchException refusal(String title, String causeAndFix) {
    return new BadInputException(Text.oneLine(title + " cannot be used: " + causeAndFix + "."));
  }
}
