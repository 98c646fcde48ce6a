package gpubench.results.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Rate;
import gpubench.results.StudyPoint;
import gpubench.stats.Statistics;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Exports a study's points as JSON and CSV. Marked figures are left out. */
final class StudyData {
  private StudyData() {}

  static ObjectNode json(List<StudyRun> all) {
    ObjectNode json = Json.object();
    ArrayNode points = json.putArray("points");
    for (StudyRun run : points(all)) {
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
    ArrayNode drifts = json.putArray("drift");
    for (Drift drift : Drift.of(all)) {
      ObjectNode entry = drifts.addObject().put("label", drift.first().run().label());
      entry.put("change", drift.change()).put("beyond_noise", drift.beyondNoise());
    }
    return json;
  }

  static List<List<String>> rows(List<StudyRun> all) {
    List<StudyRun> points = points(all);
    Map<String, Function<StudyRun, String>> columns = new LinkedHashMap<>();
    columns.put("pack", run -> run.place().pack());
    columns.putAll(valueColumns("parameters.", StudyPoint::parameters, points));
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
    columns.putAll(valueColumns("set.", StudyPoint::set, points));
    columns.put("dataset_mib", run -> Objects.toString(datasetMib(run), ""));
    columns.put("own_memory_bytes", run -> Objects.toString(ownMemoryBytes(run), ""));
    columns.replaceAll((_, column) -> column.andThen(Text::oneLine));
    List<List<String>> rows = new ArrayList<>(Table.cells(columns.values(), points));
    rows.addFirst(List.copyOf(columns.keySet()));
    return rows;
  }

  /** Returns a column for each parameter to which any of the points gives a value. */
  private static Map<String, Function<StudyRun, String>> valueColumns(
      String prefix, Function<StudyPoint, Map<String, String>> values, List<StudyRun> points) {
    Map<String, Function<StudyRun, String>> columns = new LinkedHashMap<>();
    for (StudyRun point : points) {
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
    if (run.run().pack().usesPerHashMemory()) {
      return null;
    }
    return run.reported().shownRate().map(Rate::datasetMib).filter(mib -> mib > 0).orElse(null);
  }

  private static @Nullable Long ownMemoryBytes(StudyRun run) {
    return run.reported().shownRate().isPresent() ? run.run().pack().bytesPerHash() : null;
  }

  private static String bound(StudyRun run, Function<Statistics, Double> end) {
    return run.reported().rankedInterval().map(end).map(Text::exact).orElse("");
  }

  private static List<StudyRun> points(List<StudyRun> all) {
    return all.stream().filter(run -> run.isOfAStudy() && !run.isRepeat()).toList();
  }
}
