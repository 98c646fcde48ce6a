package gpubench.fleet;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.result.Run;
import gpubench.stored.Runs;
import gpubench.stored.StoredRun;
import gpubench.stored.Verifier;
import gpubench.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What came back from a host: stored in its folder, verified and judged. */
record FetchedRuns(
    List<String> runs, List<String> soundRuns, List<Run> results, List<String> faults) {
  private static final String LOG = "output.log";
  private static final String TIMED_OUT = "124";

  /** Takes nothing from the host but its log and the plain files of runs and studies. */
  static FetchedRuns fetch(Remote remote, Path folder) {
    Path incoming = folder.resolve(".incoming");
    FetchedRuns fetched =
        new FetchedRuns(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    try {
      Folders.discard(incoming);
      remote.fetch(Files.createDirectories(incoming));
      if (Files.isRegularFile(incoming.resolve("log"), LinkOption.NOFOLLOW_LINKS)) {
        Files.move(
            incoming.resolve("log"), folder.resolve(LOG), StandardCopyOption.REPLACE_EXISTING);
      }
      for (Path run :
          Files.isSymbolicLink(incoming.resolve("out"))
              ? List.<Path>of()
              : Folders.list(incoming.resolve("out"), "{results,study}-[0-9]*")) {
        if (Files.isDirectory(run, LinkOption.NOFOLLOW_LINKS)) {
          Path kept = keep(run, folder);
          try (Stream<Path> inner = Files.walk(kept)) {
            inner
                .filter(FetchedRuns::isRunFolder)
                .sorted()
                .forEach(each -> fetched.check(each, folder));
          }
        }
      }
      return fetched;
    } catch (IOException e) {
      throw Failure.STOPPED.error("cannot write to " + folder, e, "Free some space");
    } finally {
      Folders.discard(incoming);
    }
  }

  /** How the host's part ended. {@code news} is the engine's last. */
  Ending ending(Engine.News news, boolean stoppedFromHere, boolean study) {
    String exit = news.answer().one("exit");
    List<String> log = news.answer().all("log");
    String error =
        log.reversed().stream()
            .filter(line -> line.startsWith("gpubench: "))
            .findFirst()
            .map(line -> line.substring("gpubench: ".length()))
            .orElse("");
    Optional<Run> wrong = results.stream().filter(Run::gaveWrongResults).findFirst();
    if (wrong.isPresent()) {
      return new Ending(
          Member.State.WRONG_RESULTS,
          Objects.toString(wrong.get().error(), "").lines().findFirst().orElse(error));
    }
    // A run that was stopped after its last step has finished all the same.
    if (!runs.isEmpty()
        && soundRuns.size() == runs.size()
        && (exit.equals("0") || (error.isEmpty() && runs.size() == 1 && !study))) {
      return new Ending(Member.State.FINISHED, "");
    }
    if (stoppedFromHere) {
      return new Ending(
          Member.State.INTERRUPTED,
          runs.isEmpty() ? "it had measured nothing" : "what it had measured was fetched");
    }
    if (news.state().isEnd()) {
      return new Ending(news.state(), news.reason());
    }
    if (exit.equals(TIMED_OUT)) {
      return new Ending(Member.State.TIMED_OUT, "the run reached its deadline. Raise --deadline");
    }
    return new Ending(
        Member.State.FAILED,
        switch (exit) {
          case "0" ->
              faults.isEmpty()
                  ? "it left no complete run"
                  : "its results do not verify: " + faults.getFirst();
          case "", "137" -> error.isEmpty() ? "the run was killed, or its host restarted" : error;
          case "130", "143" -> "the run was stopped by a signal on the host";
          default ->
              !error.isEmpty()
                  ? error
                  : "status "
                      + exit
                      + (log.isEmpty() ? "" : ": " + log.getLast())
                      + (runs.isEmpty()
                          ? ". If the bundle's Java does not start there, give --bundle one that"
                              + " was made with Temurin's JDK"
                          : "");
        });
  }

  record Ending(Member.State state, String reason) {}

  /** Whether the host's copy is still worth having. */
  boolean isDamaged() {
    return !faults.isEmpty();
  }

  private static boolean isRunFolder(Path path) {
    return String.valueOf(path.getFileName()).startsWith("results-")
        && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS);
  }

  /** Leaves plain files, and in a study the folders that lead to its runs. */
  private static void prune(Path folder) {
    for (Path file : Folders.list(folder, "*")) {
      if (!isRunFolder(folder)
          && Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)
          && (isRunFolder(file) || (file.endsWith("repeat") && !folder.endsWith("repeat")))) {
        prune(file);
      } else if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        Folders.discard(file);
      }
    }
  }

  private static Path keep(Path run, Path folder) throws IOException {
    prune(run);
    Path kept = folder.resolve(run.getFileName());
    // An earlier fetch of the same run, which was cut off before it was recorded.
    Folders.discard(kept);
    return Files.move(run, kept);
  }

  private void check(Path folder, Path hostsFolder) {
    String name = hostsFolder.relativize(folder).toString();
    runs.add(name);
    try {
      StoredRun run = Runs.at(folder).getFirst();
      Run result = run.results().getFirst();
      results.add(result);
      // A killed run has no checksums, and its status says so already.
      List<String> found = result.status().equals(Run.RUNNING) ? List.of() : Verifier.faults(run);
      faults.addAll(found);
      if (found.isEmpty() && result.isComplete()) {
        soundRuns.add(name);
      }
    } catch (BenchException e) {
      faults.add(e.getMessage());
    }
  }
}
