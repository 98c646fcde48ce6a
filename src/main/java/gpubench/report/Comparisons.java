package gpubench.report;

import gpubench.result.Rate;
import gpubench.result.StudyPoint;
import gpubench.result.Trait;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A study's first answer: a table of its points for each card, and the study's own drift. */
final class Comparisons {
  private Comparisons() {}

  /** A point's rate at the study's end over its first one, less 1. */
  record Drift(Placed first, double change, boolean beyondNoise) {
    static Optional<Drift> of(Placed repeat, List<Placed> all) {
      return all.stream()
          .filter(
              first ->
                  !first.isRepeat()
                      && first.card().equals(repeat.card())
                      && first.point().map(StudyPoint::repeated).equals(repeat.point()))
          .filter(first -> first.reported().isRanked() && repeat.reported().isRanked())
          .findFirst()
          .map(
              first -> {
                double ratio = repeat.reported().rate() / first.reported().rate();
                return new Drift(
                    first,
                    ratio - 1,
                    Math.abs(Math.log(ratio))
                        > Math.hypot(first.reported().noise(), repeat.reported().noise()));
              });
    }

    String inWords() {
      return String.format(
          "Drift: at the study's end, %s was %s %s than at its start, %s.",
          first.hash(),
          Text.percent(Math.abs(change)),
          change < 0 ? "slower" : "faster",
          beyondNoise
              ? "so points that differ by less than that may be equal"
              : "which is within the noise");
    }
  }

  static List<Drift> drifts(List<Placed> all) {
    return all.stream()
        .filter(Placed::isRepeat)
        .flatMap(repeat -> Drift.of(repeat, all).stream())
        .toList();
  }

  static List<Section.Block> of(List<Placed> all) {
    List<Placed> points = all.stream().filter(run -> !run.isRepeat()).toList();
    List<Drift> drifts = drifts(all);
    List<Section.Block> blocks = new ArrayList<>(Matrices.of(points));
    Placed.by(Placed::card, points)
        .forEach(
            (card, own) -> {
              List<String> sentences = new ArrayList<>();
              drifts.stream()
                  .filter(drift -> drift.first.card().equals(card))
                  .map(Drift::inWords)
                  .forEach(sentences::add);
              if (sentences.isEmpty()) {
                sentences.add(
                    "The drift is unknown, since no point has a rate from both the study's start"
                        + " and its end.");
              }
              if (own.stream().allMatch(run -> run.trait(Trait.WATTS).isEmpty())) {
                sentences.add(
                    "Watts and joules need power sensors, which this device does not have.");
              }
              if (own.stream().allMatch(run -> run.reported().pricePerHour() == 0)) {
                sentences.add("Money needs --price-per-hour.");
              }
              blocks.add(
                  new Section.Block(
                      "On " + card,
                      sentences,
                      own.stream()
                          .flatMap(
                              run ->
                                  Verdict.warnings(run.run()).stream()
                                      .map(warning -> run.hash() + ": " + warning))
                          .toList(),
                      List.of(table(own)),
                      List.of()));
            });
    return blocks;
  }

  private static Table table(List<Placed> runs) {
    boolean notes = runs.stream().anyMatch(run -> !run.notes().isEmpty());
    return Table.of(
        Stream.of(
                Stream.of("hash", "rate", "95% interval"),
                Stream.of(Trait.values()).map(trait -> trait.heading),
                Stream.of("notes").filter(_ -> notes))
            .flatMap(part -> part)
            .toList(),
        runs.stream()
            .map(
                run ->
                    Stream.of(
                            Stream.of(
                                new Table.Cell(run.hash(), ""),
                                run.rateCell(),
                                Table.Cell.of(interval(run), run.reported().noise())),
                            Stream.of(Trait.values()).map(run::cell),
                            Stream.of(new Table.Cell(Text.oneLine(run.notes()), ""))
                                .filter(_ -> notes))
                        .flatMap(part -> part)
                        .toList())
            .toList());
  }

  private static String interval(Placed run) {
    return run.shownRate()
        .filter(Rate::isTrusted)
        .flatMap(
            rate ->
                rate.interval()
                    .map(
                        spread ->
                            rate.unit().number(spread.ci95LowMhashPerS())
                                + " to "
                                + rate.unit().number(spread.ci95HighMhashPerS())))
        .orElse("n/a");
  }
}
