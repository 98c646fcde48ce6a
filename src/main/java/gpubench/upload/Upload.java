package gpubench.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Progress;
import gpubench.result.Run;
import gpubench.stored.RunZip;
import gpubench.stored.Runs;
import gpubench.stored.StoredRun;
import gpubench.stored.StoredStudy;
import gpubench.text.Text;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Zips runs and sends them. */
public final class Upload {
  private static final int MAX_LABEL = 60;

  private Upload() {}

  /**
   * Sends a zip of each run or study to a folder's URL, or one of all to another. Returns the
   * failures.
   */
  public static List<String> send(List<Path> paths, Destination destination, Progress progress) {
    List<StoredRun> runs =
        paths.stream()
            .flatMap(
                path -> StoredStudy.at(path).map(List::of).orElseGet(() -> Runs.at(path)).stream())
            .toList();
    List<String> failures = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (List<StoredRun> together :
        destination.isFolder() || runs.isEmpty()
            ? runs.stream().map(List::of).toList()
            : List.of(runs)) {
      URI target =
          destination.target(
              URLEncoder.encode(Text.unused(stem(together.getFirst()), taken), UTF_8) + ".zip");
      String kept = together.stream().map(StoredRun::title).collect(Collectors.joining(", "));
      new Put(destination, Put.Patience.USUAL, progress)
          .send(target, RunZip.of(together))
          .ifPresentOrElse(
              reason ->
                  failures.add(
                      String.format(
                          "the upload to %s failed: %s. The run is kept in %s, and 'gpubench"
                              + " upload' sends it later.",
                          Destination.shown(target), reason, kept)),
              () -> progress.note("uploaded: " + Destination.shown(target)));
    }
    return failures;
  }

  private static String stem(StoredRun run) {
    if (run.isStudy()) {
      return "gpubench-" + (run.folderName().isEmpty() ? "study" : run.folderName());
    }
    Run result = run.results().getFirst();
    String label = result.label().replaceAll("[^\\p{L}\\p{N}._-]+", "-");
    String stamp =
        run.folderName().isEmpty()
            ? result.started().replaceAll("[^0-9T]", "").replace('T', '-')
            : run.folderName().substring("results-".length());
    return "gpubench-" + label.substring(0, Math.min(MAX_LABEL, label.length())) + "-" + stamp;
  }
}
