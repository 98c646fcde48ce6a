package gpubench.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.compare.Comparison;
import gpubench.report.Report;
import gpubench.result.Doubt;
import gpubench.result.Run;
import gpubench.run.ResultsFile;
import gpubench.stored.Runs;
import gpubench.stored.Verifier;
import gpubench.system.AtomicFile;
import gpubench.text.HashUnit;
import gpubench.text.Markdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    try {
      for (Member member : folder.members) {
        addRows(member);
      }
      List<Runs.Loaded> runs =
          readable(
              folder.members.stream()
                  .flatMap(member -> member.runs.stream().map(folder.of(member)::resolve))
                  .toList());
      if (!runs.isEmpty()) {
        write(Report.FILE, new Report(runs, Map.of()).as(Report.Format.HTML));
      }
      List<Run> sound = readable(soundRuns()).stream().map(Runs.Loaded::result).toList();
      sound.stream()
          .filter(run -> !run.doubts().isEmpty())
          .forEach(
              run ->
                  findings.add(
                      "Doubts about "
                          + BaselineCheck.nameOf(run)
                          + ": "
                          + Doubt.kinds(run.doubts().stream())
                          + "."));
      findings.addAll(BaselineCheck.laggards(sound));
      compareWithBaseline();
      List<String> lines = summary(runs.stream().map(Runs.Loaded::result).toList());
      write(SUMMARY, String.join("\n", lines) + "\n");
      return lines;
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot write the files of " + folder.path,
          e,
          "Free some space, and go on with --resume.");
    }
  }

  private List<Path> soundRuns() {
    return folder.members.stream()
        .flatMap(member -> member.soundRuns.stream().map(folder.of(member)::resolve))
        .toList();
  }

  /** A study's rows stay in its own folder. */
  private void addRows(Member member) throws IOException {
    if (member.rowsAdded || member.soundRuns.isEmpty() || folder.plan().run().isStudy()) {
      return;
    }
    boolean mayBeThere = member.rowsBegun;
    folder.commit(() -> member.rowsBegun = true);
    for (String run : member.soundRuns) {
      ResultsFile results = new ResultsFile(folder.path.toRealPath().resolveSibling(""));
      Path row = folder.of(member).resolve(run).resolve(Verifier.ROW);
      try {
        results.appendStored(Files.readAllLines(row), mayBeThere);
      } catch (IOException e) {
        progress.note(results.howToAdd(row, e));
        return;
      }
    }
    folder.commit(() -> member.rowsAdded = true);
  }

  private void compareWithBaseline() throws IOException {
    String baseline = folder.plan().baseline();
    if (baseline == null) {
      return;
    }
    List<Runs.Loaded> earlier = readable(List.of(Path.of(baseline)));
    for (Path path : soundRuns()) {
      for (Runs.Loaded run : readable(List.of(path))) {
        findings.add(
            BaselineCheck.nameOf(run.result())
                + " against the baseline: "
                + compared(run, earlier, path.resolveSibling(path.getFileName() + "-compare.md")));
      }
    }
  }

  private String compared(Runs.Loaded run, List<Runs.Loaded> earlier, Path details)
      throws IOException {
    Optional<Runs.Loaded> base = BaselineCheck.baselineOf(run.result(), earlier);
    try {
      if (base.isEmpty()) {
        return "it has no complete run with that label or card.";
      }
      Comparison comparison = new Comparison(base.get(), run, folder.plan().rules());
      Files.write(details, comparison.lines());
      return comparison.headline() + " See " + folder.path.relativize(details) + ".";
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
  private List<Runs.Loaded> readable(List<Path> paths) {
    List<Runs.Loaded> runs = new ArrayList<>();
    for (Path path : paths) {
      try {
        runs.addAll(Runs.load(List.of(path)));
      } catch (BenchException e) {
        progress.note("warning: " + e.getMessage());
      }
    }
    return runs;
  }

  private void write(String name, String text) throws IOException {
    AtomicFile.replace(folder.path.resolve(name), text.getBytes(UTF_8));
  }
}
