package gpubench.results.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Rate;
import gpubench.results.StudyPoint;
import gpubench.results.Trait;
import gpubench.stats.Statistics;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A study's points for programs to read. A marked rate, and whatever rests on it, is left out. */
final class StudyData {
  private StudyData() {}

  static ObjectNode json(List<StudyRun> all) {
    ObjectNode json = Json.object();
    ArrayNode points = json.putArray("points");
    for (StudyRun run : points(all)) {
      StudyPoint place = run.point().orElseThrow();
      ObjectNode point = points.addObject().put("pack", place.pack());
      point.put("title", run.hash());
      putValues(point.putObject("parameters"), place.parameters());
      putValues(point.putObject("set"), place.set());
      point.put("dataset_mib", datasetMib(run)).put("own_memory_bytes", ownMemoryBytes(run));
      point
          .put("label", run.run().label())
          .put("status", run.run().status())
          .put("folder", run.reported().origin().isEmpty() ? null : run.reported().origin())
          .put(
              "mhash_per_s",
              run.reported().isRanked() ? Double.valueOf(run.reported().rate()) : null)
          .set("warnings", Json.tree(Summary.warnings(run.run())));
    }
    ArrayNode drifts = json.putArray("drift");
    Comparisons.drifts(all)
        .forEach(
            drift ->
                drifts
                    .addObject()
                    .put("label", drift.first().run().label())
                    .put("change", drift.change())
                    .put("beyond_noise", drift.beyondNoise()));
    return json;
  }

  static List<List<String>> rows(List<StudyRun> all) {
    List<StudyRun> points = points(all);
    Map<String, Function<StudyRun, String>> columns = new LinkedHashMap<>();
    columns.put("pack", run -> run.point().orElseThrow().pack());
    points.stream()
        .flatMap(run -> run.point().orElseThrow().parameters().keySet().stream())
        .forEach(
            name ->
                columns.put(
                    "parameters." + name,
                    run -> run.point().orElseThrow().parameters().getOrDefault(name, "")));
    columns.put("label", run -> run.run().label());
    columns.put("card", run -> run.run().device().title());
    columns.put("status", run -> run.run().status());
    columns.put(
        "mhash_per_s", run -> run.reported().isRanked() ? Text.exact(run.reported().rate()) : "");
    columns.put("ci95_low_mhash_per_s", run -> bound(run, Statistics::ci95LowMhashPerS));
    columns.put("ci95_high_mhash_per_s", run -> bound(run, Statistics::ci95HighMhashPerS));
    Stream.of(Trait.values())
        .forEach(
            trait ->
                columns.put(
                    Text.word(trait).replace('-', '_'),
                    run -> run.trait(trait).map(Trait.Value::plain).orElse("")));
    columns.put("warnings", run -> String.join(" ", Summary.warnings(run.run())));
    columns.put("folder", run -> run.reported().origin());
    columns.put("title", StudyRun::hash);
    points.stream()
        .flatMap(run -> run.point().orElseThrow().set().keySet().stream())
        .forEach(
            name ->
                columns.put(
                    "set." + name, run -> run.point().orElseThrow().set().getOrDefault(name, "")));
    columns.put("dataset_mib", run -> Objects.toString(datasetMib(run), ""));
    columns.put("own_memory_bytes", run -> Objects.toString(ownMemoryBytes(run), ""));
    return Stream.concat(
            Stream.of(List.copyOf(columns.keySet())),
            points.stream()
                .map(
                    run ->
                        columns.values().stream()
                            .map(column -> Text.oneLine(column.apply(run)))
                            .toList()))
        .toList();
  }

  private static void putValues(ObjectNode json, Map<String, String> values) {
    values.forEach(
        (name, value) ->
            json.set(
                name,
                value.matches("0|-?[1-9]\\d{0,17}")
                    ? json.numberNode(Long.parseLong(value))
                    : json.textNode(value)));
  }

  /** Returns null where no rate was measured, or the hashes share no dataset. */
  private static @Nullable Integer datasetMib(StudyRun run) {
    if (run.run().pack().usesPerHashMemory()) {
      return null;
    }
    return run.shownRate().map(Rate::datasetMib).filter(mib -> mib > 0).orElse(null);
  }

  private static @Nullable Long ownMemoryBytes(StudyRun run) {
    return run.shownRate().isPresent() ? run.run().pack().bytesPerHash() : null;
  }

  private static String bound(StudyRun run, ToDoubleFunction<Statistics> end) {
    return run.shownRate()
        .filter(Rate::isTrusted)
        .flatMap(Rate::interval)
        .map(spread -> Text.exact(end.applyAsDouble(spread)))
        .orElse("");
  }

  private static List<StudyRun> points(List<StudyRun> all) {
    return all.stream().filter(run -> run.point().isPresent() && !run.isRepeat()).toList();
  }
}
