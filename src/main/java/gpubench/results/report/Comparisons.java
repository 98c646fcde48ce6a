package gpubench.results.report;

import gpubench.results.Conditions;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Telemetry;
import gpubench.results.Trait;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A study's first answer: a table of its points for each card, and the study's own drift. */
final class Comparisons {
  private Comparisons() {}

  /** A point's rate at the study's end over its first one, less 1. */
  record Drift(StudyRun first, double change, boolean beyondNoise) {
    static Optional<Drift> of(StudyRun repeat, List<StudyRun> all) {
      return all.stream()
          .filter(
              first ->
                  !first.isRepeat()
                      && first.card().equals(repeat.card())
                      && isRepeatOf(repeat, first))
          .filter(first -> first.reported().isRanked() && repeat.reported().isRanked())
          .findFirst()
          .map(
              first -> {
                double ratio = repeat.reported().rate() / first.reported().rate();
                return new Drift(
                    first,
                    ratio - 1,
                    first.reported().differsBeyondNoise(repeat.reported(), ratio));
              });
    }

    /** A study that was resumed with other kernels or another driver shows more than a drift. */
    private static boolean isRepeatOf(StudyRun repeat, StudyRun first) {
      StudyPoint again = repeat.point().orElseThrow();
      return first
              .point()
              .filter(point -> point.id().equals(again.id()) && point.point() == again.point())
              .isPresent()
          && first.run().pack().sha256().equals(repeat.run().pack().sha256())
          && Conditions.platform(first.run()).equals(Conditions.platform(repeat.run()));
    }

    /** Whether the study of that run drifted, on its card, by as much as the ratio of two rates. */
    boolean mayExplain(StudyRun run, double ratio) {
      return first.card().equals(run.card())
          && first.point().map(StudyPoint::id).equals(run.point().map(StudyPoint::id))
          && Math.abs(Math.log(ratio)) <= Math.abs(Math.log1p(change));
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

  static List<Drift> drifts(List<StudyRun> all) {
    return all.stream()
        .filter(StudyRun::isRepeat)
        .flatMap(repeat -> Drift.of(repeat, all).stream())
        .toList();
  }

  static List<Section.Block> of(List<StudyRun> all) {
    List<StudyRun> points = all.stream().filter(run -> !run.isRepeat()).toList();
    List<Drift> drifts = drifts(all);
    List<Section.Block> blocks = new ArrayList<>(Matrices.of(StudyRun.begun(points)));
    StudyRun.by(StudyRun::card, points)
        .forEach(
            (card, own) -> {
              List<String> sentences = new ArrayList<>();
              unmeasured(own).ifPresent(sentences::add);
              drifts.stream()
                  .filter(drift -> drift.first.card().equals(card))
                  .map(Drift::inWords)
                  .forEach(sentences::add);
              if (sentences.isEmpty()) {
                sentences.add(
                    "The drift is unknown, since no point was measured alike at both the study's"
                        + " start and its end.");
              }
              if (own.stream()
                  .allMatch(
                      run ->
                          run.shownRate()
                              .map(Rate::telemetry)
                              .map(Telemetry::meanWatts)
                              .isEmpty())) {
                sentences.add(
                    "Watts and joules need a power sensor, and a raw run of at least 3 s.");
              }
              if (own.stream().allMatch(run -> run.reported().pricePerHour() == 0)) {
                sentences.add("Money needs --price-per-hour.");
              }
              blocks.add(
                  new Section.Block(
                      "On " + card,
                      sentences,
                      own.stream()
                          .filter(run -> !run.run().status().equals(Run.NOT_RUN))
                          .flatMap(
                              run ->
                                  Summary.warnings(run.run()).stream()
                                      .map(warning -> run.hash() + ": " + warning))
                          .toList(),
                      List.of(table(own)),
                      List.of()));
            });
    return blocks;
  }

  /** Says how many of a card's points have no complete run, if any lack one. */
  private static Optional<String> unmeasured(List<StudyRun> points) {
    List<Run> runs =
        points.stream().filter(run -> run.point().isPresent()).map(StudyRun::run).toList();
    List<Run> lacking = runs.stream().filter(run -> !run.isComplete()).toList();
    if (lacking.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "This table is incomplete: %s of its %s %s not measured to the end.%s",
            lacking.size(),
            Text.count(runs.size(), "point", "points"),
            lacking.size() == 1 ? "was" : "were",
            lacking.stream().allMatch(Run::gaveWrongResults)
                ? ""
                : " 'gpubench study --resume' on the study's folder tries again."));
  }

  private static Table table(List<StudyRun> runs) {
    Differences<StudyRun> packs =
        new Differences<>(
            StudyRun.begun(runs), run -> run.point().map(StudyPoint::pack), StudyRun::origin);
    Differences<StudyRun> conditions =
        new Differences<>(StudyRun.begun(runs), StudyRun::card, run -> Conditions.all(run.run()));
    Function<StudyRun, String> notesOf =
        run ->
            Text.oneLine(
                (run.notes() + packs.of(run) + conditions.of(run)).replaceFirst("^, ", ""));
    boolean notes = runs.stream().anyMatch(run -> !notesOf.apply(run).isEmpty());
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
                                Table.Cell.of(interval(run), run.reported().intervalHalfWidth())),
                            Stream.of(Trait.values()).map(run::cell),
                            Stream.of(new Table.Cell(notesOf.apply(run), "")).filter(_ -> notes))
                        .flatMap(part -> part)
                        .toList())
            .toList());
  }

  private static String interval(StudyRun run) {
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
