package gpubench.results.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Answer;
import gpubench.results.Answer.Question;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Rate;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The studies in a report: a section for each of the five questions, and the points as JSON or CSV.
 * {@code runs} lacks the repeats, which only show the {@code drifts}.
 */
record ReportedStudy(List<StudyRun> runs, List<Drift> drifts) {
  static ReportedStudy of(List<StudyRun> all) {
    return new ReportedStudy(all.stream().filter(run -> !run.isRepeat()).toList(), Drift.of(all));
  }

  /** With {@code unansweredToo}, a question without an answer says how to get one. */
  List<Section> sections(boolean unansweredToo) {
    List<Section> sections = new ArrayList<>();
    for (Question question : Question.values()) {
      List<Section.Block> blocks = blocks(question);
      if (blocks.isEmpty() && unansweredToo) {
        String advice =
            "This study has no answer. It takes "
                + question.option
                + ", and packs that it suits. If that was asked for, a warning under the first"
                + " table says why it is missing.";
        blocks = List.of(Section.Block.of("", List.of(advice), List.of()));
      }
      sections.add(new Section(question.words, blocks));
    }
    sections.removeIf(section -> section.blocks().isEmpty());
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

  private List<Section.Block> blocks(Question question) {
    return switch (question) {
      case COMPARISON -> StudyTables.of(runs, drifts);
      case PARAMETERS -> ParameterCurves.of(runs, drifts);
      case PROGRAMS, PARTIAL_STORAGE -> answers(question, StudyRun::hash, StudyRun::card);
      case MEMORY -> answers(question, StudyRun::card, _ -> "");
    };
  }

  private record NamedAnswer(String name, Answer answer) {}

  /** Collects the answers that the runs' steps declare, in one block for each heading. */
  private List<Section.Block> answers(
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
    }
    ArrayNode entries = json.putArray("drift");
    for (Drift drift : drifts) {
      ObjectNode entry = entries.addObject().put("label", drift.first().run().label());
      entry.put("change", drift.change()).put("beyond_noise", drift.beyondNoise());
    }
    return json;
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
