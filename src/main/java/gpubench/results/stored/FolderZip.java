package gpubench.results.stored;

import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Makes the zip that an upload sends. */
public final class FolderZip {
  private static final int MAX_MIB = 64;
  private static final int MAX_MIB_WITH_A_FLEET = 1024;

  private FolderZip() {}

  /** Puts each folder under its own name, without litter and without a run's subfolders. */
  public static byte[] of(List<StoredFolder> folders) {
    boolean withAFleet = folders.stream().anyMatch(folder -> folder.kind() == FolderKind.FLEET);
    int maxMib = withAFleet ? MAX_MIB_WITH_A_FLEET : MAX_MIB;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Set<String> taken = new HashSet<>();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (StoredFolder folder : folders) {
        String top = Text.unused(folder.originalName().orElse(folder.kind().prefix), taken);
        for (String name : namesToSend(folder)) {
          zip.putNextEntry(new ZipEntry(top + "/" + name));
          folder.read(name, stream -> stream.transferTo(zip));
          if (bytes.size() > maxMib << 20) {
            throw new BadInputException(
                "the zip would have over %s MiB. Send fewer runs at once, and remove what is no"
                    + " part of them from %s.",
                maxMib, folder.title());
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static SortedSet<String> namesToSend(StoredFolder folder) {
    SortedSet<String> names = new TreeSet<>(folder.names());
    if (!folder.kind().holdsOthers()) {
      names.removeIf(name -> name.contains("/"));
    }
    for (Map.Entry<String, StoredFolder> inner : folder.inner().entrySet()) {
      String path = inner.getKey();
      SortedSet<String> kept = namesToSend(inner.getValue());
      SortedSet<String> inside = names.subSet(path, path + Character.MAX_VALUE);
      inside.removeIf(name -> !kept.contains(name.substring(path.length())));
    }
    return names;
  }
}
