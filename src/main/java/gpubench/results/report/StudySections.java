package gpubench.results.report;

import gpubench.results.Answer;
import gpubench.results.Answer.Question;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds a section for each of a study's five questions. */
final class StudySections {
  private StudySections() {}

  /** Returns the sections of the questions that the study answered. */
  static List<Section> answered(List<StudyRun> runs) {
    return Stream.of(Question.values())
        .map(question -> new Section(question.words, blocks(question, runs)))
        .filter(section -> !section.blocks().isEmpty())
        .toList();
  }

  /** Returns a section for every question. One without an answer says how to get it. */
  static List<Section> all(List<StudyRun> runs) {
    List<Section> sections = new ArrayList<>();
    for (Question question : Question.values()) {
      List<Section.Block> blocks = blocks(question, runs);
      if (blocks.isEmpty()) {
        String advice =
            "This study has no answer. It takes "
                + question.option
                + ", and packs that it suits. If that was asked for, a warning under the first"
                + " table says why it is missing.";
        blocks = List.of(Section.Block.of("", List.of(advice), List.of()));
      }
      sections.add(new Section(question.words, blocks));
    }
    return sections;
  }

  /** Returns the section for results of the command 'memory'. */
  static Section ofMemoryMaps(List<MemoryMapFile> maps) {
    List<Section.Block> blocks = new ArrayList<>();
    for (MemoryMapFile map : maps) {
      List<NamedAnswer> answer = List.of(new NamedAnswer("", map.map().answer()));
      blocks.add(block(Text.oneLine(map.device().title()), answer, map.allWarnings()));
    }
    return new Section(Question.MEMORY.words, blocks);
  }

  private static List<Section.Block> blocks(Question question, List<StudyRun> runs) {
    List<StudyRun> points = runs.stream().filter(run -> !run.isRepeat()).toList();
    return switch (question) {
      case COMPARISON -> Comparisons.of(points, Drift.of(runs));
      case PARAMETERS -> ParameterCurves.of(points, Drift.of(runs));
      case PROGRAMS, PARTIAL_STORAGE -> answers(question, points, StudyRun::hash, StudyRun::card);
      case MEMORY -> answers(question, points, StudyRun::card, _ -> "");
    };
  }

  private record NamedAnswer(String name, Answer answer) {}

  /** Collects the answers that the runs' steps declare, in one block for each heading. */
  private static List<Section.Block> answers(
      Question question,
      List<StudyRun> points,
      Function<StudyRun, String> heading,
      Function<StudyRun, String> name) {
    Map<String, List<NamedAnswer>> byHeading = new LinkedHashMap<>();
    for (StudyRun run : points) {
      for (Answer answer : run.reported().description().all(Answer.class)) {
        if (answer.question() == question && !run.run().gaveWrongResults()) {
          byHeading
              .computeIfAbsent(heading.apply(run), _ -> new ArrayList<>())
              .add(new NamedAnswer(name.apply(run), answer));
        }
      }
    }
    List<Section.Block> blocks = new ArrayList<>();
    byHeading.forEach((title, answers) -> blocks.add(block(title, answers, List.of())));
    return blocks;
  }

  private static Section.Block block(
      String heading, List<NamedAnswer> answers, List<String> warnings) {
    List<String> sentences = new ArrayList<>();
    List<Table> tables = new ArrayList<>();
    List<Plot.Series> series = new ArrayList<>();
    for (NamedAnswer each : answers) {
      boolean needsName = answers.size() > 1 && !each.name.isEmpty();
      sentences.add((needsName ? each.name + ": " : "") + each.answer.sentence());
      each.answer.tables().forEach(rows -> tables.add(Table.ofFigures(rows)));
      series.add(new Plot.Series(each.name, each.answer.curves()));
    }
    return new Section.Block(heading, sentences, warnings, tables, Plot.of(series));
  }
}
