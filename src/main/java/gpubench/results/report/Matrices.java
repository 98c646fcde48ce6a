package gpubench.results.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds the tables of hash by card. Unlike hashes cannot be ranked, so they keep their order. */
final class Matrices {
  static final String TITLE = "Each hash on each card";

  private Matrices() {}

  /** Returns nothing unless there are several hashes and several cards. */
  static List<Section.Block> of(List<StudyRun> runs) {
    if (StudyRun.by(StudyRun::card, runs).size() < 2
        || runs.stream().allMatch(run -> run.run().measuresTheSameAs(runs.getFirst().run()))) {
      return List.of();
    }
    String note =
        "Compare along a row. Unlike hashes do different work, so a column is no ranking.";
    String noPrice = "No run has a price. Give 'report' one with --price LABEL=X.";
    return List.of(
        Section.Block.of("Rate", List.of(note), List.of(table(runs, StudyRun::rateCell))),
        block("Joules for a hash", runs, StudyColumn.JOULES, "No card has power sensors."),
        block("Money for a hash", runs, StudyColumn.MONEY, noPrice));
  }

  private static Section.Block block(
      String heading, List<StudyRun> runs, StudyColumn column, String ifEmpty) {
    return runs.stream().allMatch(run -> column.csvCell(run).isEmpty())
        ? Section.Block.of(heading, List.of(ifEmpty), List.of())
        : Section.Block.of(heading, List.of(), List.of(table(runs, column::cell)));
  }

  private static Table table(List<StudyRun> runs, Function<StudyRun, Table.Cell> figure) {
    List<String> cards = List.copyOf(StudyRun.by(StudyRun::card, runs).keySet());
    List<List<Table.Cell>> rows = new ArrayList<>();
    for (List<StudyRun> own : StudyRun.by(StudyRun::hash, runs).values()) {
      List<Table.Cell> row = new ArrayList<>(List.of(Table.Cell.of(own.getFirst().hash())));
      cards.forEach(card -> row.add(Table.Cell.of(text(own, card, figure))));
      rows.add(row);
    }
    return Table.of(Stream.concat(Stream.of("hash"), cards.stream()).toList(), rows);
  }

  /** Shows the card's latest run that has a trusted rate, or else its latest run. */
  private static String text(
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
}
