package gpubench.fleet;

import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.compare.Comparison;
import gpubench.results.report.Report;
import gpubench.results.stored.ResultsFile;
import gpubench.results.stored.Runs;
import gpubench.results.stored.Runs.LoadedRun;
import gpubench.stats.Quantiles;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.text.HashUnit;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Once all hosts have ended, writes the fleet's rows in results.md, its report and its summary. The
 * summary compares each run with the other cards of its model, and with its baseline.
 */
record Conclusion(Fleet fleet, Progress progress) {
  private static final String SUMMARY = "summary.md";
  private static final double FAR_BELOW = 0.85;

  private record FetchedRun(HostStatus host, String name, LoadedRun loaded) {
    Run result() {
      return loaded.result();
    }
  }

  /** Writes them all, and returns the summary's lines. */
  List<String> draw() {
    // The report reads from status.json which hosts did not finish.
    fleet.commit(() -> {});
    List<String> lines =
        fleet.plan().run().isAHealthCheck() ? new HealthTable(fleet).lines() : concludeRuns();
    fleet.files.put(SUMMARY, String.join("\n", lines) + "\n");
    return lines;
  }

  private List<String> concludeRuns() {
    fleet.hosts.forEach(this::addRows);
    List<FetchedRun> fetched = new ArrayList<>();
    for (HostStatus host : fleet.hosts) {
      for (String name : host.runs) {
        Path folder = fleet.path().resolve(host.folder, name);
        readable(folder).forEach(run -> fetched.add(new FetchedRun(host, name, run)));
      }
    }
    List<Run> runs = fetched.stream().map(FetchedRun::result).toList();
    fleet.files.remove(Report.FILE);
    if (!runs.isEmpty()) {
      Runs.Contents contents = Runs.loadReadable(List.of(fleet.files.path()));
      fleet.files.put(Report.FILE, new Report(contents, Map.of()).as(Report.Format.HTML));
    }
    List<FetchedRun> sound =
        fetched.stream().filter(run -> run.host.soundRuns.contains(run.name)).toList();
    List<Run> soundResults = sound.stream().map(FetchedRun::result).toList();
    List<String> findings = new ArrayList<>();
    for (Run run : soundResults) {
      String name = nameOf(run);
      if (!run.doubts().isEmpty()) {
        findings.add("Doubts about " + name + ": " + run.doubtKinds(_ -> true) + ".");
      }
      run.missingFigures().forEach(why -> findings.add(name + ": " + why));
    }
    findings.addAll(laggards(soundResults));
    if (fleet.plan().baseline() != null) {
      List<LoadedRun> earlier = readable(Path.of(fleet.plan().baseline()));
      for (FetchedRun run : sound) {
        findings.add(nameOf(run.result()) + " against the baseline: " + compared(run, earlier));
      }
    }
    return summary(runs, findings);
  }

  /** A study's rows stay in its own folder. */
  private void addRows(HostStatus host) {
    if (host.rowsAdded || host.soundRuns.isEmpty() || fleet.plan().run().isStudy()) {
      return;
    }
    boolean mayBeThere = host.rowsBegun;
    fleet.commit(() -> host.rowsBegun = true);
    ResultsFile results = new ResultsFile(fleet.destination.resolve(".."));
    for (String run : host.soundRuns) {
      if (!results.addRowOf(fleet.path().resolve(host.folder, run), mayBeThere, progress)) {
        return;
      }
    }
    fleet.commit(() -> host.rowsAdded = true);
  }

  private String compared(FetchedRun run, List<LoadedRun> earlier) {
    // The comparison goes directly into the host's folder, under a name with no slashes. Inside a
    // study's folder, 'verify' would report it as an extra file.
    String details = run.host.folder + "/" + run.name.replace('/', '-') + "-compare.md";
    Optional<LoadedRun> base = baselineOf(run.result(), earlier);
    if (base.isEmpty()) {
      return "it has no complete run with that label or card.";
    }
    try {
      Comparison comparison = new Comparison(base.get(), run.loaded, fleet.plan().rules());
      fleet.files.put(details, String.join("\n", comparison.lines()) + "\n");
      return comparison.headline() + " See " + details + ".";
    } catch (BenchException refusal) {
      return refusal.getMessage();
    }
  }

  private List<String> summary(List<Run> runs, List<String> findings) {
    HashUnit unit = runs.isEmpty() ? HashUnit.MHASH : runs.getFirst().pack().unit();
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("host", "outcome", unit.perSecond(), "runs", "reason"));
    for (HostStatus host : fleet.hosts) {
      String rate = host.mhashPerS == null ? "n/a" : unit.number(host.mhashPerS);
      String count = String.valueOf(host.runs.size());
      rows.add(List.of(host.label, host.state.word(), rate, count, host.reason));
    }
    List<String> lines = new ArrayList<>(Markdown.table(rows));
    if (!runs.isEmpty() && !fleet.plan().run().isStudy()) {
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
  private List<LoadedRun> readable(Path path) {
    try {
      return Runs.load(List.of(path));
    } catch (BenchException e) {
      progress.note("warning: " + e.getMessage());
      return List.of();
    }
  }

  /** Returns a sentence for each card that is far below the median of the others of its model. */
  static List<String> laggards(List<Run> complete) {
    List<Run> runs =
        complete.stream()
            .filter(run -> StudyPoint.of(run).filter(StudyPoint::repeat).isEmpty())
            .filter(run -> run.rate().filter(Rate::isTrusted).isPresent())
            .toList();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      List<Rate> others = new ArrayList<>();
      for (int j = 0; j < runs.size(); j++) {
        if (j != i && areComparable(run, runs.get(j))) {
          others.add(runs.get(j).rate().orElseThrow());
        }
      }
      if (others.isEmpty()) {
        continue;
      }
      Rate own = run.rate().orElseThrow();
      double median = Quantiles.median(others.stream().map(Rate::mhashPerS).toList());
      double share = own.mhashPerS() / median;
      long clearlyFaster = others.stream().filter(other -> other.isClearlyAbove(own)).count();
      if (share < FAR_BELOW && 2 * clearlyFaster >= others.size()) {
        String whom =
            (others.size() == 1 ? "other " : others.size() + " others of ") + run.device().title();
        String gap = Text.fixed(100 * (1 - share), 0) + "% under " + own.unit().rate(median);
        String warning = run.warnings().isEmpty() ? "" : " It warns: " + run.warnings().getFirst();
        lines.add(nameOf(run) + " is far below the " + whom + ": " + gap + "." + warning);
      }
    }
    return lines;
  }

  private static boolean areComparable(Run run, Run other) {
    Optional<?> point = StudyPoint.of(run).map(StudyPoint::point);
    return other.device().title().equals(run.device().title())
        && other.measuresTheSameAs(run)
        && StudyPoint.of(other).map(StudyPoint::point).equals(point);
  }

  /** Returns the run's label. A study's points share their label, so each also names its hash. */
  private static String nameOf(Run run) {
    Optional<String> again = StudyPoint.of(run).map(point -> point.repeat() ? ", again" : "");
    return again.isEmpty() ? run.label() : run.label() + " (" + run.subject() + again.get() + ")";
  }

  /**
   * Returns the latest complete run that has the same label or card. A run of the same hash is
   * preferred, and then one with the same label.
   */
  private static Optional<LoadedRun> baselineOf(Run run, List<LoadedRun> earlier) {
    Comparator<LoadedRun> best =
        Comparator.comparing((LoadedRun each) -> each.result().measuresTheSameAs(run))
            .thenComparing(each -> each.result().label().equals(run.label()))
            .thenComparing(each -> each.result().started());
    return earlier.stream()
        .filter(each -> each.result().isComplete() && !each.result().equals(run))
        .filter(each -> hasTheSameLabelOrCard(run, each.result()))
        .max(best);
  }

  private static boolean hasTheSameLabelOrCard(Run run, Run other) {
    String uuid = run.device().uuid();
    return other.label().equals(run.label())
        || (uuid != null && uuid.equals(other.device().uuid()));
  }
}
