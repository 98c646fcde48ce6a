package gpubench.results.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.results.Run;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.StoredFolder;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Zips stored folders and sends them. */
public final class Upload {
  private static final int MAX_LABEL = 60;
  private static final int MAX_MIB = 64;
  private static final int MAX_MIB_WITH_A_FLEET = 1024;

  private Upload() {}

  /**
   * Does a command's work, and then sends the folders that it left, if there is a destination. The
   * folders go even if the work failed, since they are all that will say why. If both the work and
   * the upload fail, the error tells of both, and has the exit status of the graver.
   */
  public static void after(
      Runnable work,
      Supplier<List<Path>> folders,
      Optional<Destination> destination,
      Progress progress) {
    List<BenchException> failures = new ArrayList<>();
    try {
      work.run();
    } catch (BenchException e) {
      failures.add(e);
    } finally {
      try {
        if (destination.isPresent()) {
          List<StoredFolder> found =
              folders.get().stream().flatMap(path -> FolderSearch.at(path).stream()).toList();
          send(found, destination.get(), progress);
        }
      } catch (StoppedException e) {
        failures.add(e);
      } catch (RuntimeException e) {
        // Whatever keeps a command's own folders from being sent gives status 3.
        BenchException error = BenchException.from(e);
        failures.add(new StoppedException("the upload failed: " + error.getMessage()));
      }
    }
    BenchException.throwTogether(failures);
  }

  /**
   * Sends a zip of each folder to a URL that names a folder, and one zip of them all to any other.
   * Fails with status 3 if any zip was not taken, after trying the others.
   */
  public static void send(List<StoredFolder> folders, Destination destination, Progress progress) {
    List<List<StoredFolder>> zips = new ArrayList<>();
    if (destination.isFolder()) {
      for (StoredFolder folder : folders) {
        // Each host's runs also arrive under their own names, as if the host had sent them.
        if (folder.kind() == FolderKind.FLEET) {
          folder.inner().values().forEach(inner -> zips.add(List.of(inner)));
        }
        zips.add(List.of(folder));
      }
    } else if (!folders.isEmpty()) {
      zips.add(folders);
    }
    Put put = new Put(destination, Duration.ofSeconds(30), Duration.ofSeconds(1), progress);
    List<BenchException> failures = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (List<StoredFolder> together : zips) {
      String name = Text.unused(zipName(together.getFirst()), taken);
      URI target = destination.target(URLEncoder.encode(name, UTF_8) + ".zip");
      try {
        send(put, together, target);
        progress.note("uploaded: " + Destination.shown(target));
      } catch (BenchException e) {
        failures.add(e);
      }
    }
    BenchException.throwTogether(failures);
  }

  private static void send(Put put, List<StoredFolder> together, URI target) {
    Optional<String> refusal = put.send(target, zip(together));
    if (refusal.isPresent()) {
      throw new StoppedException(
          "the upload to %s failed: %s. The %s is kept in %s, and 'gpubench upload' sends it"
              + " later.",
          Destination.shown(target),
          refusal.get(),
          together.getFirst().kind().noun,
          together.stream().map(StoredFolder::title).collect(Collectors.joining(", ")));
    }
  }

  private static String zipName(StoredFolder folder) {
    if (folder.kind() != FolderKind.RUN) {
      return "gpubench-" + folder.originalName().orElse(Text.word(folder.kind()));
    }
    Run result;
    try {
      result = folder.results().getFirst();
    } catch (BenchException killedBeforeItSaved) {
      return "gpubench-" + folder.originalName().orElse("results");
    }
    String label = result.label().replaceAll("[^\\p{L}\\p{N}._-]+", "-");
    String started = result.started().replaceAll("[^0-9T]", "").replace('T', '-');
    String stamp = folder.originalName().map(name -> name.replace("results-", "")).orElse(started);
    return "gpubench-" + label.substring(0, Math.min(MAX_LABEL, label.length())) + "-" + stamp;
  }

  /** Zips each folder under its own name, without litter and without a run's subfolders. */
  public static byte[] zip(List<StoredFolder> folders) {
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
