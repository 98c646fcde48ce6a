package gpubench.results.report;

import gpubench.results.Trait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tables of hash by card. Hashes stay in the order given, since unlike ones cannot be ranked. */
final class Matrices {
  static final String TITLE = "Each hash on each card";

  private Matrices() {}

  /** Returns nothing unless there are several hashes and several cards. */
  static List<Section.Block> of(List<StudyRun> runs) {
    if (StudyRun.by(StudyRun::card, runs).size() < 2
        || runs.stream().allMatch(run -> run.run().measuresTheSameAs(runs.getFirst().run()))) {
      return List.of();
    }
    return List.of(
        block(
            "Rate",
            runs,
            StudyRun::rateCell,
            "",
            "Compare along a row. Unlike hashes do different work, so a column is no ranking."),
        block(
            "Joules for a hash",
            runs,
            run -> run.cell(Trait.JOULES_PER_HASH),
            "No card has power sensors.",
            ""),
        block(
            "Money for a hash",
            runs,
            run -> run.cell(Trait.COST_PER_HASH),
            "No run has a price. Give 'report' one with --price LABEL=X.",
            ""));
  }

  private static Section.Block block(
      String heading,
      List<StudyRun> runs,
      Function<StudyRun, Table.Cell> figure,
      String ifEmpty,
      String note) {
    if (!ifEmpty.isEmpty()
        && runs.stream().allMatch(run -> figure.apply(run).text().equals("n/a"))) {
      return new Section.Block(heading, List.of(ifEmpty), List.of(), List.of(), List.of());
    }
    Set<String> cards = StudyRun.by(StudyRun::card, runs).keySet();
    List<List<Table.Cell>> rows = new ArrayList<>();
    StudyRun.by(StudyRun::hash, runs)
        .forEach(
            (hash, own) ->
                rows.add(
                    Stream.concat(
                            Stream.of(new Table.Cell(hash, "")),
                            cards.stream().map(card -> cell(own, card, figure)))
                        .toList()));
    return new Section.Block(
        heading,
        note.isEmpty() ? List.of() : List.of(note),
        List.of(),
        List.of(Table.of(Stream.concat(Stream.of("hash"), cards.stream()).toList(), rows)),
        List.of());
  }

  /** Takes the card's latest run that has a trusted rate, or else its latest. No cell sorts. */
  private static Table.Cell cell(
      List<StudyRun> runs, String card, Function<StudyRun, Table.Cell> figure) {
    return new Table.Cell(
        runs.stream()
            .filter(run -> run.card().equals(card))
            .max(
                Comparator.comparing((StudyRun run) -> run.reported().isRanked())
                    .thenComparing(run -> run.run().started()))
            .map(
                run -> {
                  String text = figure.apply(run).text();
                  return text.equals("n/a") ? text : text + run.lowered();
                })
            .orElse(""),
        "");
  }
}
