package gpubench.fleet;

import gpubench.results.Doubt;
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
import java.util.function.Function;
import java.util.stream.Collectors;

/** What a fleet leaves when its hosts have ended: the rows, the report and the summary. */
final class Conclusion {
  private static final String SUMMARY = "summary.md";

  private final FleetFolder folder;
  private final Progress progress;
  private final List<String> findings = new ArrayList<>();

  Conclusion(FleetFolder folder, Progress progress) {
    this.folder = folder;
    this.progress = progress;
  }

  /** Gives the summary's lines. */
  List<String> draw() {
    // The report reads from status.json which hosts did not finish.
    folder.commit(() -> {});
    folder.members.forEach(this::addRows);
    List<Run> runs = resultsAt(pathsOf(member -> member.runs));
    folder.files.remove(Report.FILE);
    if (!runs.isEmpty()) {
      Runs.Contents contents = Runs.loadReadable(List.of(folder.files.path()));
      folder.files.put(Report.FILE, new Report(contents, Map.of()).as(Report.Format.HTML));
    }
    List<Run> sound = resultsAt(pathsOf(member -> member.soundRuns));
    for (Run run : sound) {
      if (!run.doubts().isEmpty()) {
        findings.add(
            String.format(
                "Doubts about %s: %s.",
                BaselineCheck.nameOf(run), Doubt.kinds(run.doubts().stream())));
      }
      run.missingFigures().forEach(why -> findings.add(BaselineCheck.nameOf(run) + ": " + why));
    }
    findings.addAll(BaselineCheck.laggards(sound));
    compareWithBaseline();
    List<String> lines = summary(runs);
    folder.files.put(SUMMARY, String.join("\n", lines) + "\n");
    return lines;
  }

  private List<Path> pathsOf(Function<HostStatus, List<String>> runs) {
    return folder.members.stream()
        .flatMap(member -> runs.apply(member).stream().map(folder.of(member)::resolve))
        .toList();
  }

  /** A study's rows stay in its own folder. */
  private void addRows(HostStatus member) {
    if (member.rowsAdded || member.soundRuns.isEmpty() || folder.plan().run().isStudy()) {
      return;
    }
    boolean mayBeThere = member.rowsBegun;
    folder.commit(() -> member.rowsBegun = true);
    ResultsFile results = new ResultsFile(folder.destination.resolve(".."));
    for (String run : member.soundRuns) {
      if (!results.addRowOf(folder.of(member).resolve(run), mayBeThere, progress)) {
        return;
      }
    }
    folder.commit(() -> member.rowsAdded = true);
  }

  private void compareWithBaseline() {
    String baseline = folder.plan().baseline();
    if (baseline == null) {
      return;
    }
    List<Runs.LoadedRun> earlier = readable(List.of(Path.of(baseline)));
    for (HostStatus member : folder.members) {
      for (String name : member.soundRuns) {
        // The comparison goes directly into the host's folder, under a name with no slashes. Inside
        // a study's folder, 'verify' would report it as an extra file.
        String details = member.folder + "/" + name.replace('/', '-') + "-compare.md";
        for (Runs.LoadedRun run : readable(List.of(folder.of(member).resolve(name)))) {
          findings.add(
              BaselineCheck.nameOf(run.result())
                  + " against the baseline: "
                  + compared(run, earlier, details));
        }
      }
    }
  }

  private String compared(Runs.LoadedRun run, List<Runs.LoadedRun> earlier, String details) {
    Optional<Runs.LoadedRun> base = BaselineCheck.baselineOf(run.result(), earlier);
    try {
      if (base.isEmpty()) {
        return "it has no complete run with that label or card.";
      }
      Comparison comparison = new Comparison(base.get(), run, folder.plan().rules());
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
    folder.members.forEach(
        member ->
            rows.add(
                List.of(
                    member.label,
                    member.state.word(),
                    member.mhashPerS == null ? "n/a" : unit.number(member.mhashPerS),
                    String.valueOf(member.runs.size()),
                    member.reason)));
    List<String> lines = new ArrayList<>(Markdown.table(rows));
    if (!runs.isEmpty() && !folder.plan().run().isStudy()) {
      String subjects =
          runs.stream().map(Run::subject).distinct().collect(Collectors.joining(" and "));
      lines.add("");
      lines.add(
          Markdown.escaped(
              "The rates are of "
                  + subjects
                  + ", summed over each host's cards. Doubtful and unverified rates are left"
                  + " out."));
    }
    if (!findings.isEmpty()) {
      lines.add("");
      findings.forEach(finding -> lines.add("- " + Markdown.escaped(finding)));
    }
    return lines;
  }

  /** One run that cannot be read must not cost the others their report. */
  private List<Runs.LoadedRun> readable(List<Path> paths) {
    List<Runs.LoadedRun> runs = new ArrayList<>();
    for (Path path : paths) {
      try {
        runs.addAll(Runs.load(List.of(path)));
      } catch (BenchException e) {
        progress.note("warning: " + e.getMessage());
      }
    }
    return runs;
  }

  private List<Run> resultsAt(List<Path> paths) {
    return readable(paths).stream().map(Runs.LoadedRun::result).toList();
  }
}
