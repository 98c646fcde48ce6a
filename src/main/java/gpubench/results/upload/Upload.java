package gpubench.results.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.results.Run;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.FolderZip;
import gpubench.results.stored.StoredFolder;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Zips stored folders and sends them. */
public final class Upload {
  private static final int MAX_LABEL = 60;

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
    List<BenchException> failures = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (List<StoredFolder> together : zips) {
      String name = Text.unused(zipName(together.getFirst()), taken);
      URI target = destination.target(URLEncoder.encode(name, UTF_8) + ".zip");
      try {
        put(together, target, destination, progress);
      } catch (BenchException e) {
        failures.add(e);
      }
    }
    BenchException.throwTogether(failures);
  }

  private static void put(
      List<StoredFolder> together, URI target, Destination destination, Progress progress) {
    Optional<String> refusal =
        new Put(destination, Put.Timeouts.USUAL, progress).send(target, FolderZip.of(together));
    if (refusal.isPresent()) {
      throw new StoppedException(
          "the upload to %s failed: %s. The %s is kept in %s, and 'gpubench upload' sends it"
              + " later.",
          Destination.shown(target),
          refusal.get(),
          together.getFirst().kind().noun,
          together.stream().map(StoredFolder::title).collect(Collectors.joining(", ")));
    }
    progress.note("uploaded: " + Destination.shown(target));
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
    String stamp =
        folder
            .originalName()
            .map(name -> name.substring("results-".length()))
            .orElse(result.started().replaceAll("[^0-9T]", "").replace('T', '-'));
    return "gpubench-" + label.substring(0, Math.min(MAX_LABEL, label.length())) + "-" + stamp;
  }
}
