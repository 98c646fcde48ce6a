package gpubench.results.report;

import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Tag;
import gpubench.results.report.StudyRun.Drift;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sets unlike hashes side by side. They cannot be ranked, so they keep their order. */
final class StudyTables {
  static final String MATRICES = "Each hash on each card";

  private StudyTables() {}

  /** Answers a study's first question with a table of its points for each card. */
  static List<Section.Block> of(List<StudyRun> points, List<Drift> drifts) {
    List<Section.Block> blocks = new ArrayList<>(matrices(StudyRun.begun(points)));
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
      String count = lacking.size() + " of its " + Text.count(runs.size(), "point", "points");
      String gap = count + (lacking.size() == 1 ? " was" : " were") + " not measured to the end.";
      String advice = " 'gpubench study --resume' on the study's folder tries again.";
      boolean allWrong = lacking.stream().allMatch(Run::gaveWrongResults);
      sentences.add("This table is incomplete: " + gap + (allWrong ? "" : advice));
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
    Function<StudyRun, ?> packName = run -> run.point().map(StudyPoint::pack);
    var packs = StudyRun.differences(begun, packName, StudyRun::origin);
    var conditions = StudyRun.differences(begun, StudyRun::card, StudyRun::conditions);
    Function<StudyRun, String> notes =
        run -> (run.notes() + packs.apply(run) + conditions.apply(run)).replaceFirst("^, ", "");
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
    Optional<String> ends = run.shownRate().filter(Rate::isTrusted).flatMap(Rate::intervalEnds);
    return Table.Cell.of(ends.orElse("n/a"), run.intervalHalfWidth());
  }

  /** Returns the tables of hash by card, or nothing unless there are several of both. */
  static List<Section.Block> matrices(List<StudyRun> runs) {
    if (StudyRun.by(StudyRun::card, runs).size() < 2
        || runs.stream().allMatch(run -> run.run().measuresTheSameAs(runs.getFirst().run()))) {
      return List.of();
    }
    String note =
        "Compare along a row. Unlike hashes do different work, so a column is no ranking.";
    String noPrice = "No run has a price. Give 'report' one with --price LABEL=X.";
    return List.of(
        Section.Block.of("Rate", List.of(note), List.of(matrix(runs, StudyRun::rateCell))),
        matrixOrWhyNot("Joules for a hash", runs, StudyColumn.JOULES, "No card has power sensors."),
        matrixOrWhyNot("Money for a hash", runs, StudyColumn.MONEY, noPrice));
  }

  private static Section.Block matrixOrWhyNot(
      String heading, List<StudyRun> runs, StudyColumn column, String ifEmpty) {
    return runs.stream().allMatch(run -> column.csvCell(run).isEmpty())
        ? Section.Block.of(heading, List.of(ifEmpty), List.of())
        : Section.Block.of(heading, List.of(), List.of(matrix(runs, column::cell)));
  }

  private static Table matrix(List<StudyRun> runs, Function<StudyRun, Table.Cell> figure) {
    List<String> cards = List.copyOf(StudyRun.by(StudyRun::card, runs).keySet());
    List<List<Table.Cell>> rows = new ArrayList<>();
    for (List<StudyRun> own : StudyRun.by(StudyRun::hash, runs).values()) {
      List<Table.Cell> row = new ArrayList<>(List.of(Table.Cell.of(own.getFirst().hash())));
      cards.forEach(card -> row.add(Table.Cell.of(cellText(own, card, figure))));
      rows.add(row);
    }
    return Table.of(Stream.concat(Stream.of("hash"), cards.stream()).toList(), rows);
  }

  /** Shows the card's latest run that has a trusted rate, or else its latest run. */
  private static String cellText(
      List<StudyRun> runs, String card, Function<StudyRun, Table.Cell> figure) {
    Comparator<StudyRun> preference =
        Comparator.comparing((StudyRun run) -> run.reported().isRanked())
            .thenComparing(run -> run.run().started());
    Optional<StudyRun> best = runs.stream().filter(run -> run.card().equals(card)).max(preference);
    if (best.isEmpty()) {
      return "";
    }
    String text = figure.apply(best.get()).text();
    return text.equals("n/a") ? text : text + best.get().run().loweredRatesInBrief();
  }

  /** A column of a study's table. It shows the metric with that tag, over {@code divisor}. */
  record StudyColumn(
      Tag tag, String heading, String csvName, double divisor, DoubleFunction<String> format) {
    static final StudyColumn JOULES =
        new StudyColumn(Tag.ENERGY, "joules for a hash", "joules_per_hash", 1e6, Text::scientific);
    static final StudyColumn MONEY =
        new StudyColumn(Tag.COST, "money for a hash", "cost_per_hash", 1e12, Text::scientific);
    static final List<StudyColumn> ALL =
        List.of(
            of(Tag.BYTES_PER_HASH, "bytes read and written for a hash", n -> Text.bytes((long) n)),
            plain(Tag.GB_PER_S, "GB/s", 0),
            plain(Tag.CEILING_FRACTION, "of ceiling", 2),
            of(Tag.WATTS, "watts", watts -> Text.fixed(watts, 0)),
            JOULES,
            MONEY,
            plain(Tag.INLINE_RATIO, "shortcut / honest", 3),
            plain(Tag.DATASET_SECONDS, "dataset build, s", 1),
            plain(Tag.VERIFY_MS, "verify on a core, ms", 0),
            plain(Tag.REFERENCE, "verified by", 0));

    private static StudyColumn plain(Tag tag, String heading, int decimals) {
      return of(tag, heading, value -> Text.figure(value, decimals));
    }

    private static StudyColumn of(Tag tag, String heading, DoubleFunction<String> format) {
      return new StudyColumn(tag, heading, tag.name().toLowerCase(Locale.ROOT), 1, format);
    }

    Table.Cell cell(StudyRun run) {
      Metric metric = metric(run);
      if (tag == Tag.REFERENCE) {
        return Table.Cell.of(metric.text());
      }
      Double value = metric.value();
      String text = value == null ? "n/a" : format.apply(value / divisor) + metric.mark();
      return new Table.Cell(text, "0" + csvCell(run));
    }

    /** Returns the figure for programs to read, or "" if it is missing or marked. */
    String csvCell(StudyRun run) {
      Metric metric = metric(run);
      if (tag == Tag.REFERENCE) {
        return metric.text().equals("n/a") ? "" : metric.text();
      }
      return metric.trustedValue().map(value -> Text.exact(value / divisor)).orElse("");
    }

    /** A failed run shows no metrics, and a marked rate none that were measured with it. */
    private Metric metric(StudyRun run) {
      Rate rate = run.reported().shownRate().orElse(null);
      boolean hidden = rate == null || (!rate.isTrusted() && tag.is(Tag.Use.OF_THE_RAW_RUN));
      return hidden ? Metric.of(tag, null) : run.reported().metric(tag);
    }
  }
}
