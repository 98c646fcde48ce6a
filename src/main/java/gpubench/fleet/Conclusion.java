package gpubench.fleet;

import gpubench.results.Run;
import gpubench.results.compare.Comparison;
import gpubench.results.report.Report;
import gpubench.results.stored.ResultsFile;
import gpubench.results.stored.Runs;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.text.HashUnit;
import gpubench.text.Markdown;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Once all hosts have ended, writes the fleet's rows in results.md, its report and its summary. */
final class Conclusion {
  private static final String SUMMARY = "summary.md";

  private record FetchedRun(HostStatus host, String name, Runs.LoadedRun loaded) {
    Run result() {
      return loaded.result();
    }
  }

  private final FleetFolder folder;
  private final Progress progress;
  private final List<String> findings = new ArrayList<>();

  Conclusion(FleetFolder folder, Progress progress) {
    this.folder = folder;
    this.progress = progress;
  }

  /** Writes them all, and returns the summary's lines. */
  List<String> draw() {
    // The report reads from status.json which hosts did not finish.
    folder.commit(() -> {});
    folder.hosts.forEach(this::addRows);
    List<FetchedRun> fetched = readRuns();
    List<Run> runs = fetched.stream().map(FetchedRun::result).toList();
    folder.files.remove(Report.FILE);
    if (!runs.isEmpty()) {
      Runs.Contents contents = Runs.loadReadable(List.of(folder.files.path()));
      folder.files.put(Report.FILE, new Report(contents, Map.of()).as(Report.Format.HTML));
    }
    List<FetchedRun> sound =
        fetched.stream().filter(run -> run.host.soundRuns.contains(run.name)).toList();
    List<Run> soundResults = sound.stream().map(FetchedRun::result).toList();
    for (Run run : soundResults) {
      String name = BaselineCheck.nameOf(run);
      if (!run.doubts().isEmpty()) {
        findings.add("Doubts about " + name + ": " + run.doubtKinds(_ -> true) + ".");
      }
      run.missingFigures().forEach(why -> findings.add(name + ": " + why));
    }
    findings.addAll(BaselineCheck.laggards(soundResults));
    if (folder.plan().baseline() != null) {
      List<Runs.LoadedRun> earlier = readable(Path.of(folder.plan().baseline()));
      for (FetchedRun run : sound) {
        findings.add(
            BaselineCheck.nameOf(run.result())
                + " against the baseline: "
                + compared(run, earlier));
      }
    }
    List<String> lines = summary(runs);
    folder.files.put(SUMMARY, String.join("\n", lines) + "\n");
    return lines;
  }

  private List<FetchedRun> readRuns() {
    List<FetchedRun> runs = new ArrayList<>();
    for (HostStatus host : folder.hosts) {
      for (String name : host.runs) {
        readable(folder.of(host).resolve(name))
            .forEach(run -> runs.add(new FetchedRun(host, name, run)));
      }
    }
    return runs;
  }

  /** A study's rows stay in its own folder. */
  private void addRows(HostStatus host) {
    if (host.rowsAdded || host.soundRuns.isEmpty() || folder.plan().run().isStudy()) {
      return;
    }
    boolean mayBeThere = host.rowsBegun;
    folder.commit(() -> host.rowsBegun = true);
    ResultsFile results = new ResultsFile(folder.destination.resolve(".."));
    for (String run : host.soundRuns) {
      if (!results.addRowOf(folder.of(host).resolve(run), mayBeThere, progress)) {
        return;
      }
    }
    folder.commit(() -> host.rowsAdded = true);
  }

  private String compared(FetchedRun run, List<Runs.LoadedRun> earlier) {
    // The comparison goes directly into the host's folder, under a name with no slashes. Inside a
    // study's folder, 'verify' would report it as an extra file.
    String details = run.host.folder + "/" + run.name.replace('/', '-') + "-compare.md";
    Optional<Runs.LoadedRun> base = BaselineCheck.baselineOf(run.result(), earlier);
    try {
      if (base.isEmpty()) {
        return "it has no complete run with that label or card.";
      }
      Comparison comparison = new Comparison(base.get(), run.loaded, folder.plan().rules());
      folder.files.put(details, String.join("\n", comparison.lines()) + "\n");
      return comparison.headline() + " See " + details + ".";
    } catch (BenchException refusal) {
      return refusal.getMessage();
    }
  }

  private List<String> summary(List<Run> runs) {
    HashUnit unit = runs.isEmpty() ? HashUnit.MHASH : runs.getFirst().pack().unit();
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("host", "outcome", unit.perSecond(), "runs", "reason")));
    for (HostStatus host : folder.hosts) {
      String rate = host.mhashPerS == null ? "n/a" : unit.number(host.mhashPerS);
      rows.add(
          List.of(
              host.label, host.state.word(), rate, String.valueOf(host.runs.size()), host.reason));
    }
    List<String> lines = new ArrayList<>(Markdown.table(rows));
    if (!runs.isEmpty() && !folder.plan().run().isStudy()) {
      String subjects =
          runs.stream().map(Run::subject).distinct().collect(Collectors.joining(" and "));
      lines.add("");
      String rest = ", summed over each host's cards. Doubtful and unverified rates are left out.";
      lines.add(Markdown.escaped("The rates are of " + subjects + rest));
    }
    if (!findings.isEmpty()) {
      lines.add("");
      findings.forEach(finding -> lines.add("- " + Markdown.escaped(finding)));
    }
    return lines;
  }

  /** One run that cannot be read must not cost the others their report. */
  private List<Runs.LoadedRun> readable(Path path) {
    try {
      return Runs.load(List.of(path));
    } catch (BenchException e) {
      progress.note("warning: " + e.getMessage());
      return List.of();
    }
  }
}
