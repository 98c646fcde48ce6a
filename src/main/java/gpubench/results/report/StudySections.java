package gpubench.results.report;

import static java.util.Objects.requireNonNull;

import gpubench.results.Answer;
import gpubench.results.Question;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A section for each of a study's five questions. */
final class StudySections {
  private StudySections() {}

  /** A section has no blocks if the study did not measure that. */
  static Section of(Question question, List<StudyRun> all) {
    List<StudyRun> points = all.stream().filter(run -> !run.isRepeat()).toList();
    return new Section(
        question.words,
        switch (question) {
          case COMPARISON -> Comparisons.of(all);
          case PARAMETERS -> ParameterCurves.of(points, Comparisons.drifts(all));
          case PROGRAMS, PARTIAL_STORAGE ->
              answers(question, points, StudyRun::hash, StudyRun::card);
          case MEMORY -> answers(question, points, StudyRun::card, _ -> "");
        });
  }

  static Section.Block block(String heading, Answer answer, List<String> warnings) {
    return new Section.Block(
        heading,
        List.of(answer.sentence()),
        warnings,
        answer.tables().stream().map(Table::ofFigures).toList(),
        Plot.of(List.of(new Plot.Series("", answer.curves()))));
  }

  private static List<Section.Block> answers(
      Question question,
      List<StudyRun> points,
      Function<StudyRun, String> heading,
      Function<StudyRun, String> name) {
    Function<StudyRun, Answer> answer =
        run -> requireNonNull(run.reported().description().answers.get(question));
    List<Section.Block> blocks = new ArrayList<>();
    StudyRun.by(
            heading,
            points.stream()
                .filter(
                    run ->
                        !run.run().gaveWrongResults()
                            && run.reported().description().answers.containsKey(question))
                .toList())
        .forEach(
            (title, own) ->
                blocks.add(
                    new Section.Block(
                        title,
                        own.stream()
                            .map(
                                run ->
                                    (own.size() > 1 && !name.apply(run).isEmpty()
                                            ? name.apply(run) + ": "
                                            : "")
                                        + answer.apply(run).sentence())
                            .toList(),
                        List.of(),
                        own.stream()
                            .flatMap(run -> answer.apply(run).tables().stream())
                            .map(Table::ofFigures)
                            .toList(),
                        Plot.of(
                            own.stream()
                                .map(
                                    run ->
                                        new Plot.Series(
                                            name.apply(run), answer.apply(run).curves()))
                                .toList()))));
    return blocks;
  }
}
