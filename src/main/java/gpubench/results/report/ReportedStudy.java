package gpubench.results.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Answer;
import gpubench.results.Answer.Question;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Rate;
import gpubench.results.Requirement;
import gpubench.results.StudyPoint;
import gpubench.results.report.StudyRun.Drift;
import gpubench.results.report.StudyTables.StudyColumn;
import gpubench.stats.Statistics;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The studies in a report: their conclusions, a section for each question that they answer, and the
 * points as JSON or CSV. A study measures its first point again at its end. Those repeats are not
 * in {@code runs}, and serve only to compute the {@code drifts}.
 */
record ReportedStudy(List<StudyRun> runs, List<Drift> drifts, List<Standings> standings) {
  static ReportedStudy of(List<StudyRun> all) {
    List<StudyRun> runs = all.stream().filter(run -> !run.isRepeat()).toList();
    List<Drift> drifts = Drift.of(all);
    return new ReportedStudy(runs, drifts, Standings.of(runs, drifts));
  }

  /** Returns a section for each question that the study has answered. */
  List<Section> answers() {
    return Stream.of(Question.values())
        .map(question -> new Section(question.words, blocks(question)))
        .filter(section -> !section.blocks().isEmpty())
        .toList();
  }

  /** Returns the conclusion for each study and card, with the ratios that it rests on. */
  Section conclusion() {
    List<Section.Block> blocks = new ArrayList<>();
    for (Standings each : standings) {
      List<Table> table = List.of(each.table());
      blocks.add(
          new Section.Block(
              heading(each), StudyConclusion.of(each), List.of(), table, each.plots()));
    }
    return new Section("Conclusion", blocks);
  }

  /**
   * Returns a heading that names a conclusion's card and study, or "" if the report has only one
   * conclusion.
   */
  private String heading(Standings own) {
    StudyRun first = own.points().getFirst();
    boolean severalStudies = StudyRun.by(run -> run.place().id(), points()).size() > 1;
    String study = severalStudies ? ", in the study begun at " + first.run().started() : "";
    return standings.size() == 1 ? "" : Text.oneLine("On " + first.card() + study);
  }

  /** Returns what a terminal shows: the answers without their wide tables, and the conclusion. */
  List<String> forAScreen() {
    List<String> lines = new ArrayList<>();
    answers().forEach(section -> lines.addAll(section.forAScreen(false)));
    lines.addAll(conclusion().forAScreen(true));
    return lines;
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

  private List<Section.Block> blocks(Question question) {
    return switch (question) {
      case COMPARISON -> StudyTables.of(runs, drifts);
      case PARAMETERS -> ParameterCurves.of(runs, drifts);
      case PROGRAMS, PARTIAL_STORAGE -> answersTo(question, StudyRun::hash, StudyRun::card);
      case MEMORY -> answersTo(question, StudyRun::card, _ -> "");
    };
  }

  private record NamedAnswer(String name, Answer answer) {}

  /** Collects the answers that the runs' steps declare, in one block for each heading. */
  private List<Section.Block> answersTo(
      Question question, Function<StudyRun, String> heading, Function<StudyRun, String> name) {
    Map<String, List<NamedAnswer>> byHeading = new LinkedHashMap<>();
    for (StudyRun run : runs) {
      for (Answer answer : run.reported().description().all(Answer.class)) {
        if (answer.question() == question && !run.run().gaveWrongResults()) {
          NamedAnswer named = new NamedAnswer(name.apply(run), answer);
          byHeading.computeIfAbsent(heading.apply(run), _ -> new ArrayList<>()).add(named);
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

  /** Like {@link #rows}, this leaves out the figures that have a mark. */
  ObjectNode json() {
    ObjectNode json = Json.object();
    ArrayNode points = json.putArray("points");
    for (StudyRun run : points()) {
      String folder = run.reported().origin();
      ObjectNode point =
          points.addObject().put("pack", run.place().pack()).put("title", run.hash());
      putValues(point.putObject("parameters"), run.place().parameters());
      putValues(point.putObject("set"), run.place().set());
      point.put("dataset_mib", datasetMib(run)).put("own_memory_bytes", ownMemoryBytes(run));
      point.put("label", run.run().label()).put("status", run.run().status());
      point.put("folder", folder.isEmpty() ? null : folder);
      point.put("mhash_per_s", run.reported().rankedRate().orElse(null));
      point.set("warnings", Json.tree(Summary.warnings(run.run())));
      point.set("relative", relative(run));
      point.put("verify_ms", run.figure(Requirement.Figure.VERIFY_MS).orElse(null));
      point.put("meets", run.meetsTheLimits());
    }
    ArrayNode entries = json.putArray("drift");
    for (Drift drift : drifts) {
      ObjectNode entry = entries.addObject().put("label", drift.first().run().label());
      entry.put("change", drift.change()).put("beyond_noise", drift.beyondNoise());
    }
    StringJoiner text = new StringJoiner(" ");
    for (Standings each : standings) {
      String heading = heading(each).isEmpty() ? "" : heading(each) + ": ";
      text.add(heading + String.join(" ", StudyConclusion.of(each)));
    }
    return json.put("conclusion", text.toString());
  }

  /** Returns the point's rate over the baseline's, or null if the point has no trusted rate. */
  private @Nullable ObjectNode relative(StudyRun point) {
    Standings own =
        standings.stream()
            .filter(each -> each.points().getFirst().isOfTheStudyAndCardOf(point))
            .findFirst()
            .orElseThrow();
    return own.relative(point)
        .map(
            ratio ->
                ((ObjectNode) Json.tree(ratio))
                    .put("in_turns", own.wasInTurns(point))
                    .put("in_blocks", own.wasInBlocks(point)))
        .orElse(null);
  }

  private String relativeCell(StudyRun point, String field) {
    ObjectNode relative = relative(point);
    JsonNode value = relative == null ? Json.tree("") : relative.path(field);
    return value.isNumber() ? Text.exact(value.doubleValue()) : value.asText();
  }

  List<List<String>> rows() {
    Map<String, Function<StudyRun, String>> columns = new LinkedHashMap<>();
    columns.put("pack", run -> run.place().pack());
    columns.putAll(valueColumns("parameters.", StudyPoint::parameters));
    columns.put("label", run -> run.run().label());
    columns.put("card", run -> run.run().device().title());
    columns.put("status", run -> run.run().status());
    columns.put("mhash_per_s", run -> run.reported().rankedRate().map(Text::exact).orElse(""));
    columns.put("ci95_low_mhash_per_s", run -> bound(run, Statistics::ci95LowMhashPerS));
    columns.put("ci95_high_mhash_per_s", run -> bound(run, Statistics::ci95HighMhashPerS));
    StudyColumn.ALL.forEach(column -> columns.put(column.csvName(), column::csvCell));
    columns.put("warnings", run -> String.join(" ", Summary.warnings(run.run())));
    columns.put("folder", run -> run.reported().origin());
    columns.put("title", StudyRun::hash);
    columns.putAll(valueColumns("set.", StudyPoint::set));
    columns.put("dataset_mib", run -> Objects.toString(datasetMib(run), ""));
    columns.put("own_memory_bytes", run -> Objects.toString(ownMemoryBytes(run), ""));
    for (String field : List.of("ratio", "low", "high", "in_turns", "in_blocks")) {
      columns.put("relative." + field, run -> relativeCell(run, field));
    }
    columns.put("meets", run -> String.valueOf(run.meetsTheLimits()));
    columns.replaceAll((_, column) -> column.andThen(Text::oneLine));
    List<List<String>> rows = new ArrayList<>(Table.cells(columns.values(), points()));
    rows.addFirst(List.copyOf(columns.keySet()));
    return rows;
  }

  /** Returns a column for each parameter to which any of the points gives a value. */
  private Map<String, Function<StudyRun, String>> valueColumns(
      String prefix, Function<StudyPoint, Map<String, String>> values) {
    Map<String, Function<StudyRun, String>> columns = new LinkedHashMap<>();
    for (StudyRun point : points()) {
      for (String name : values.apply(point.place()).keySet()) {
        columns.put(prefix + name, run -> values.apply(run.place()).getOrDefault(name, ""));
      }
    }
    return columns;
  }

  private static void putValues(ObjectNode json, Map<String, String> values) {
    for (Map.Entry<String, String> each : values.entrySet()) {
      String value = each.getValue();
      boolean isNumber = value.matches("0|-?[1-9]\\d{0,17}");
      json.set(each.getKey(), isNumber ? Json.tree(Long.parseLong(value)) : Json.tree(value));
    }
  }

  /** Returns null if no rate was measured, or if the hash has no shared dataset. */
  private static @Nullable Integer datasetMib(StudyRun run) {
    int mib = run.reported().shownRate().map(Rate::datasetMib).orElse(0);
    return mib > 0 && !run.run().pack().usesPerHashMemory() ? mib : null;
  }

  private static @Nullable Long ownMemoryBytes(StudyRun run) {
    return run.reported().shownRate().isPresent() ? run.run().pack().bytesPerHash() : null;
  }

  private static String bound(StudyRun run, Function<Statistics, Double> end) {
    Optional<Rate> ranked = run.reported().shownRate().filter(Rate::isTrusted);
    return ranked.flatMap(Rate::interval).map(end).map(Text::exact).orElse("");
  }

  private List<StudyRun> points() {
    return runs.stream().filter(StudyRun::isOfAStudy).toList();
  }
}
