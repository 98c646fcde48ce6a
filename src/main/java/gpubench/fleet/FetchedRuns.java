package gpubench.fleet;

import gpubench.fleet.HostStatus.State;
import gpubench.fleet.RemoteJob.News;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.StoredFolder;
import gpubench.results.stored.Verifier;
import gpubench.system.Folders;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The runs that were fetched from one host. They are stored in the fleet's folder and verified, and
 * they decide the host's final state.
 */
final class FetchedRuns {
  private static final String LOG = "output.log";
  private static final int MAX_LOG_BYTES = 16 << 20;
  private static final Set<String> FAULTY_OR_DEGRADED = Set.of("1", "4");
  private static final String TIMED_OUT = "124";

  /** The run folders, relative to the host's folder. */
  final List<String> runs = new ArrayList<>();

  /** Those of the run folders that are complete and verified. */
  final List<String> soundRuns = new ArrayList<>();

  private final List<Run> results = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();
  private boolean hasHealthChecks;

  /** Takes nothing from the host but its log and the plain files of its stored folders. */
  static FetchedRuns fetch(RemoteJob remote, FolderWriter fleet, String hostsFolder) {
    Path incoming = Folders.temporary();
    FetchedRuns fetched = new FetchedRuns();
    try {
      remote.fetch(incoming);
      keepOnlyPlainFiles(incoming);
      if (Files.isRegularFile(incoming.resolve("log"))) {
        try (InputStream log = Files.newInputStream(incoming.resolve("log"))) {
          fleet.put(hostsFolder + "/" + LOG, log.readNBytes(MAX_LOG_BYTES));
        }
      }
      // The host's disk may have filled. A rescued copy is then the later one, and replaces the
      // part that "out" has.
      Map<String, Path> latestByName = new TreeMap<>();
      for (String parents : List.of("out", "gpubench-rescued*")) {
        for (Path parent : Folders.list(incoming, parents)) {
          for (Path run : Folders.list(parent, "{results,study,health}-[0-9]*")) {
            latestByName.put(String.valueOf(run.getFileName()), run);
          }
        }
      }
      latestByName.forEach((name, run) -> fetched.store(run, fleet, hostsFolder, name));
      return fetched;
    } catch (IOException e) {
      throw new StoppedException(
          "cannot unpack the results in " + incoming, e, "Set TMPDIR to a folder with room");
    } finally {
      Folders.discard(incoming);
    }
  }

  /** Returns the host's final state. {@code news} is from the last poll. */
  News ending(News news, boolean stoppedFromHere, boolean study) {
    RemoteJob.Answer answer = news.answer();
    String exit = answer.one("exit");
    List<String> log = answer.all("log");
    String error = "";
    for (String line : log) {
      error = line.startsWith("gpubench: ") ? line.substring("gpubench: ".length()) : error;
    }
    for (Run run : results) {
      if (run.gaveWrongResults()) {
        String reason = Objects.toString(run.error(), "").lines().findFirst().orElse(error);
        return answer.means(State.WRONG_RESULTS, reason);
      }
    }
    // A run that was stopped after its last step has finished all the same.
    boolean endedWell = exit.equals("0") || (error.isEmpty() && runs.size() == 1 && !study);
    // So has a health check that reached a verdict, whichever it was.
    endedWell |= hasHealthChecks && FAULTY_OR_DEGRADED.contains(exit);
    if (endedWell && !runs.isEmpty() && soundRuns.size() == runs.size() && !isDamaged()) {
      return answer.means(State.FINISHED, "");
    }
    if (stoppedFromHere) {
      String reason =
          runs.isEmpty() ? "it had measured nothing" : "what it had measured was fetched";
      return answer.means(State.INTERRUPTED, reason);
    }
    if (news.state().isEnd()) {
      return news;
    }
    if (exit.equals(TIMED_OUT)) {
      return answer.means(State.TIMED_OUT, "the run reached its deadline. Raise --deadline");
    }
    return answer.means(State.FAILED, whyFailed(exit, error, log));
  }

  private String whyFailed(String exit, String error, List<String> log) {
    String lastLine = log.isEmpty() ? "" : ": " + log.getLast();
    String hint =
        ". If the bundle's Java does not start there, give --bundle one that was made with"
            + " Temurin's JDK";
    return switch (exit) {
      case "0" ->
          isDamaged()
              ? "its results do not verify: " + faults.getFirst()
              : "it left no complete run";
      case "130", "143" -> "the run was stopped by a signal on the host";
      case "", "137" -> error.isEmpty() ? "the run was killed, or its host restarted" : error;
      default ->
          error.isEmpty() ? "status " + exit + lastLine + (runs.isEmpty() ? hint : "") : error;
    };
  }

  /** Returns the sum of the rates that are neither doubtful nor unverified. */
  double trustedMhashPerS() {
    Stream<Rate> rates = results.stream().flatMap(run -> run.rate().stream());
    return rates.filter(Rate::isTrusted).mapToDouble(Rate::mhashPerS).sum();
  }

  /** Whether any file failed to verify, so that the host should keep its copy. */
  boolean isDamaged() {
    return !faults.isEmpty();
  }

  /** Removes links and special files at any depth. */
  private static void keepOnlyPlainFiles(Path folder) {
    for (Path entry : Folders.list(folder, "*")) {
      if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
        keepOnlyPlainFiles(entry);
      } else if (!Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS)) {
        Folders.discard(entry);
      }
    }
  }

  private void store(Path fetched, FolderWriter fleet, String hostsFolder, String name) {
    try {
      StoredFolder folder = FolderSearch.at(fetched).getFirst();
      fleet.putFolder(hostsFolder + "/" + name + "/", folder);
      if (folder.kind() == FolderKind.RUN) {
        checkRun(folder, name);
        return;
      }
      if (folder.kind() == FolderKind.HEALTH) {
        checkHealth(folder, name);
        return;
      }
      folder.inner().forEach((path, run) -> checkRun(run, Path.of(name, path).toString()));
      // A killed study has no checksums, and the job's status says so already.
      if (folder.names().contains(StoredFolder.CHECKSUMS)) {
        faults.addAll(Verifier.faults(folder));
      }
    } catch (BenchException e) {
      faults.add(e.getMessage());
    }
  }

  private void checkRun(StoredFolder run, String name) {
    runs.add(name);
    try {
      Run result = run.results().getFirst();
      results.add(result);
      verify(run, name, result.status());
    } catch (BenchException e) {
      faults.add(e.getMessage());
    }
  }

  private void checkHealth(StoredFolder check, String name) {
    runs.add(name);
    verify(check, name, check.health().status());
    hasHealthChecks = true;
  }

  private void verify(StoredFolder folder, String name, String status) {
    // A killed run has no checksums, and its status says so already.
    List<String> found = status.equals(Run.RUNNING) ? List.of() : Verifier.faults(folder);
    faults.addAll(found);
    if (found.isEmpty() && status.equals(Run.COMPLETE)) {
      soundRuns.add(name);
    }
  }
}
