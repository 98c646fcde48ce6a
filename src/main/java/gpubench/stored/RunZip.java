package gpubench.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Runs as a zip. It is read in place and within bounds, and never unpacked. */
public final class RunZip {
  private static final int MAX_ENTRIES = 100_000;
  private static final long MAX_TOTAL_MIB = 2048;
  private static final int MAX_SENT_MIB = 64;

  private RunZip() {}

  /** Each run or study in a folder of its own, without hidden files or a run's subfolders. */
  public static byte[] of(List<StoredRun> runs) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Set<String> folders = new HashSet<>();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (StoredRun run : runs) {
        String folder =
            Text.unused(run.folderName().isEmpty() ? "results" : run.folderName(), folders);
        for (String name :
            run.names().stream()
                .filter(
                    name ->
                        !Runs.isLeftByATool(name)
                            && name.matches(
                                run.isStudy() ? "([^./][^/]*/){0,2}[^./][^/]*" : "[^./][^/]*"))
                .toList()) {
          zip.putNextEntry(new ZipEntry(folder + "/" + name));
          run.read(name, stream -> stream.transferTo(zip));
          if (bytes.size() > MAX_SENT_MIB << 20) {
            throw Failure.BAD_INPUT.error(
                "the zip would have over %s MiB. Send fewer runs at once, and remove what is no"
                    + " part of them from %s.",
                MAX_SENT_MIB, run.title());
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static boolean startsLikeOne(Path file) throws IOException {
    try (InputStream stream = Files.newInputStream(file)) {
      return new String(stream.readNBytes(2), ISO_8859_1).equals("PK");
    }
  }

  /** In a zip of one run, a file outside its folder counts as one of its own. */
  static List<StoredRun> read(Path file) throws IOException {
    // It stays open for as long as its runs are in use, since each opening reads the whole
    // directory.
    ZipFile zip = open(file);
    NavigableMap<String, ZipEntry> entries = entries(file, zip);
    List<String> folders = new ArrayList<>();
    entries.keySet().stream()
        .filter(name -> name.matches("(?s)(.*/)?(result\\.json|run\\.log)"))
        .map(name -> name.substring(0, name.lastIndexOf('/') + 1))
        .sorted()
        .filter(folder -> folders.isEmpty() || !folder.startsWith(folders.getLast()))
        .forEachOrdered(folders::add);
    List<StoredRun> runs = new ArrayList<>();
    for (String folder : folders.reversed()) {
      Map<String, ZipEntry> own = new HashMap<>();
      Map<String, ZipEntry> inFolder = entries.subMap(folder, folder + Character.MAX_VALUE);
      inFolder.forEach((name, entry) -> own.put(name.substring(folder.length()), entry));
      inFolder.clear();
      if (folders.size() == 1) {
        entries.forEach((name, entry) -> own.put("../" + name, entry));
      }
      String inner = folder.replaceFirst("/$", "");
      runs.addFirst(
          new StoredRun(
              file + (inner.isEmpty() ? "" : ":" + inner),
              inner.substring(inner.lastIndexOf('/') + 1),
              own.keySet(),
              name -> content(zip, requireNonNull(own.get(name)))));
    }
    return runs;
  }

  private static NavigableMap<String, ZipEntry> entries(Path file, ZipFile zip) {
    NavigableMap<String, ZipEntry> entries = new TreeMap<>();
    if (zip.size() > MAX_ENTRIES
        || zip.stream().mapToDouble(ZipEntry::getSize).sum() > MAX_TOTAL_MIB << 20) {
      throw refusal(
          file, "it would unpack to over " + MAX_TOTAL_MIB + " MiB or " + MAX_ENTRIES + " files");
    }
    for (ZipEntry entry : Collections.list(zip.entries())) {
      // Some of Windows's tools write backslashes.
      String name = entry.getName().replace('\\', '/').replaceFirst("^\\./", "");
      if (name.matches("(?s)/.*|\\p{Alpha}:.*|(.*/)?\\.\\.(/.*)?")) {
        throw refusal(file, "its entry " + name + " leads out of the folder");
      }
      if (!name.isEmpty()
          && !name.endsWith("/")
          && !Runs.isLitter(name)
          && entries.put(name, entry) != null) {
        throw refusal(file, "it has two entries called " + name);
      }
    }
    return entries;
  }

  private static InputStream content(ZipFile zip, ZipEntry entry) throws IOException {
    if (entry.getSize() > StoredRun.MAX_FILE_MIB << 20) {
      throw new IOException("It would unpack to over " + StoredRun.MAX_FILE_MIB + " MiB");
    }
    // No more than it declares, and ZipFile checks neither that nor the CRC.
    try (CheckedInputStream first = new CheckedInputStream(bounded(zip, entry), new CRC32())) {
      if (first.transferTo(OutputStream.nullOutputStream()) != entry.getSize()
          || first.getChecksum().getValue() != entry.getCrc()) {
        throw new IOException("It is damaged");
      }
    }
    return bounded(zip, entry);
  }

  private static InputStream bounded(ZipFile zip, ZipEntry entry) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(zip.getInputStream(entry))
        .setMaxCount(entry.getSize() + 1)
        .get();
  }

  // Names that are not marked as UTF-8 may be in any encoding.
  private static ZipFile open(Path file) throws IOException {
    try {
      return new ZipFile(file.toFile(), ISO_8859_1);
    } catch (ZipException | EOFException e) {
      throw refusal(file, "it is cut short or damaged");
    }
  }

  private static BenchException refusal(Path file, String why) {
    return Failure.BAD_INPUT.error(
        Text.oneLine(
            file + " cannot be used: " + why + ". Copy it again, or zip the run folder anew."));
  }
}
