package gpubench.results.report;

import gpubench.results.Conditions;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Tag;
import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Answers a study's first question with a table of its points for each card. */
final class Comparisons {
  private Comparisons() {}

  static List<Section.Block> of(List<StudyRun> points, List<Drift> drifts) {
    List<Section.Block> blocks = new ArrayList<>(Matrices.of(StudyRun.begun(points)));
    for (List<StudyRun> own : StudyRun.by(StudyRun::card, points).values()) {
      List<String> warnings = new ArrayList<>();
      for (StudyRun run : own) {
        if (!run.run().status().equals(Run.NOT_RUN)) {
          Summary.warnings(run.run()).forEach(warning -> warnings.add(run.hash() + ": " + warning));
        }
      }
      String heading = "On " + own.getFirst().card();
      blocks.add(new Section.Block(heading, remarks(own, drifts), warnings, table(own), List.of()));
    }
    return blocks;
  }

  /** Says what the table of one card's points lacks, and how the card's speed drifted. */
  private static List<String> remarks(List<StudyRun> points, List<Drift> drifts) {
    List<String> sentences = new ArrayList<>();
    List<Run> runs = points.stream().filter(StudyRun::isOfAStudy).map(StudyRun::run).toList();
    List<Run> lacking = runs.stream().filter(run -> !run.isComplete()).toList();
    if (!lacking.isEmpty()) {
      sentences.add(
          String.format(
              "This table is incomplete: %s of its %s %s not measured to the end.%s",
              lacking.size(),
              Text.count(runs.size(), "point", "points"),
              lacking.size() == 1 ? "was" : "were",
              lacking.stream().allMatch(Run::gaveWrongResults)
                  ? ""
                  : " 'gpubench study --resume' on the study's folder tries again."));
    }
    for (Drift drift : drifts) {
      if (drift.first().card().equals(points.getFirst().card())) {
        sentences.add(drift.inWords());
      }
    }
    if (sentences.isEmpty()) {
      sentences.add(
          "The drift is unknown, since no point was measured alike at both the study's start and"
              + " its end.");
    }
    sentences.addAll(changedKernels(points));
    List<ReportedRun> all = points.stream().map(StudyRun::reported).toList();
    if (all.stream().noneMatch(run -> run.shownRate().isPresent() && run.has(Tag.WATTS))) {
      sentences.add("Watts and joules need a power sensor, and a raw run of at least 3 s.");
    }
    if (all.stream().noneMatch(run -> run.has(Tag.PRICE_PER_HOUR))) {
      sentences.add("Money needs --price-per-hour.");
    }
    return sentences;
  }

  /** Names each pack whose points come from different versions of it, as after an upgrade. */
  private static List<String> changedKernels(List<StudyRun> points) {
    List<StudyRun> begun = StudyRun.begun(points).stream().filter(StudyRun::isOfAStudy).toList();
    List<String> sentences = new ArrayList<>();
    for (List<StudyRun> ofOnePack : StudyRun.by(run -> run.place().pack(), begun).values()) {
      // A point may lack its pack's digest. Another set of files then still shows a change.
      Set<Set<String>> fileNames = new HashSet<>();
      Set<String> digests = new HashSet<>();
      for (StudyRun run : ofOnePack) {
        fileNames.add(run.run().pack().files().keySet());
        Optional.ofNullable(run.place().packSha256()).ifPresent(digests::add);
      }
      if (fileNames.size() > 1 || digests.size() > 1) {
        sentences.add(
            "The kernel or the manifest of pack "
                + Text.oneLine(ofOnePack.getFirst().place().pack())
                + " has changed between these points, which alone may change their rates. The"
                + " notes say which version of the pack each point had.");
      }
    }
    return sentences;
  }

  private static List<Table> table(List<StudyRun> runs) {
    List<StudyRun> begun = StudyRun.begun(runs);
    Differences<StudyRun> packs =
        new Differences<>(begun, run -> run.point().map(StudyPoint::pack), StudyRun::origin);
    Differences<StudyRun> conditions =
        new Differences<>(begun, StudyRun::card, run -> Conditions.all(run.run()));
    Function<StudyRun, String> notes =
        run -> (run.notes() + packs.of(run) + conditions.of(run)).replaceFirst("^, ", "");
    Map<String, Function<StudyRun, Table.Cell>> columns = new LinkedHashMap<>();
    columns.put("hash", run -> Table.Cell.of(run.hash()));
    columns.put("rate", StudyRun::rateCell);
    columns.put("95% interval", run -> interval(run.reported()));
    StudyColumn.ALL.forEach(column -> columns.put(column.heading(), column::cell));
    if (runs.stream().anyMatch(run -> !notes.apply(run).isEmpty())) {
      columns.put("notes", notes.andThen(Table.Cell::of));
    }
    return List.of(Table.of(columns, runs));
  }

  private static Table.Cell interval(ReportedRun run) {
    String text = "n/a";
    Statistics spread = run.rankedInterval().orElse(null);
    if (spread != null) {
      Rate rate = run.shownRate().orElseThrow();
      text = rate.range(spread.ci95LowMhashPerS(), spread.ci95HighMhashPerS());
    }
    return Table.Cell.of(text, run.intervalHalfWidth());
  }
}
