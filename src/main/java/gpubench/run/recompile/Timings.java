package gpubench.run.recompile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.task.CompileTasks;
import gpubench.pack.Pack;
import gpubench.run.recompile.CompilerRow.Sample;
import gpubench.stats.Quantiles;
import gpubench.system.Host;
import gpubench.system.error.CompileException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The results of {@code recompile}, as a table and as JSON. */
public final class Timings {
  private static final String NONE = "n/a";

  /** The milliseconds of one stage, or of all stages together, over the samples. */
  private record Millis(double medianMs, double minMs, double maxMs, List<Double> samplesMs) {
    /** Returns null if the stage was not timed. */
    static @Nullable Millis of(List<Sample> samples, Function<Sample, @Nullable Double> stage) {
      List<Double> all =
          samples.stream().flatMap(each -> Stream.ofNullable(stage.apply(each))).toList();
      return all.isEmpty()
          ? null
          : new Millis(Quantiles.median(all), Collections.min(all), Collections.max(all), all);
    }
  }

  private record Stage(String name, Function<Sample, @Nullable Double> millis) {}

  private static final List<Stage> STAGES =
      List.of(
          new Stage("generate", Sample::generateMs),
          new Stage("compile", Sample::compileMs),
          new Stage("load", Sample::loadMs),
          new Stage("first hash", Sample::firstHashMs));

  private final List<CompilerRow> rows;
  private final @Nullable Double periodSeconds;
  private final Host host = Host.here();

  Timings(List<CompilerRow> rows, @Nullable Double periodSeconds) {
    this.rows = rows;
    this.periodSeconds = periodSeconds;
  }

  public List<String> lines() {
    List<String> headings = new ArrayList<>(List.of("pack", "compiler", "target"));
    STAGES.forEach(stage -> headings.add(stage.name()));
    headings.addAll(List.of("total", "min", "max", "first", "cached", "bytes", "registers"));
    if (periodSeconds != null) {
      headings.add("period lost");
    }
    List<List<String>> table = new ArrayList<>(List.of(headings));
    rows.forEach(row -> table.add(cells(row, headings.size())));
    List<String> lines = new ArrayList<>(Markdown.table(table));
    lines.add("");
    lines.add(
        "Milliseconds, as medians of cold samples. 'first' is the first in a process, and 'cached'"
            + " the same source again.");
    lines.add(
        "Host: " + Objects.toString(host.cpu(), "unknown CPU") + ", " + host.cores() + " cores.");
    rows.stream().flatMap(row -> remarks(row).stream()).distinct().forEach(lines::add);
    return lines;
  }

  public ObjectNode json() {
    ObjectNode json = Json.object();
    put(json, "host", host);
    put(json, "period_seconds", periodSeconds);
    ArrayNode timings = json.putArray("timings");
    ArrayNode others = json.putArray("not_timed");
    rows.forEach(row -> (row.isTimed() ? timings : others).add(json(row)));
    return json;
  }

  /** Throws if a compiler failed, hung or gave a wrong hash, or if there was none to time. */
  public void requireSuccess() {
    List<CompilerRow> failed = rows.stream().filter(CompilerRow::hasFailed).toList();
    boolean anyTimed = rows.stream().anyMatch(CompilerRow::isTimed);
    if (!failed.isEmpty()) {
      Set<String> names = new LinkedHashSet<>();
      failed.forEach(
          row -> names.add(row.title() + " on " + row.pack.name() + " (" + row.status() + ")"));
      String message = "no timing for " + String.join(", ", names) + ". The output has the logs.";
      if (failed.stream().anyMatch(row -> row.problem instanceof WrongResultsException)) {
        throw new WrongResultsException(message);
      }
      throw anyTimed ? new StoppedException(message) : new CompileException(message);
    }
    if (!anyTimed) {
      throw new UnavailableException(
          "there is no compiler to time. 'gpubench devices' says what to install.");
    }
  }

  private List<String> cells(CompilerRow row, int columns) {
    List<String> cells = new ArrayList<>(List.of(title(row.pack), row.title(), row.target()));
    if (!row.isTimed()) {
      cells.addAll(Collections.nCopies(columns - cells.size(), ""));
      cells.set(3 + STAGES.size(), row.status());
      return cells;
    }
    Millis total = total(row.cold);
    STAGES.forEach(stage -> cells.add(median(Millis.of(row.cold, stage.millis()))));
    Stream.of(total.medianMs(), total.minMs(), total.maxMs(), requireNonNull(row.first).totalMs())
        .forEach(millis -> cells.add(Text.fixed(millis, 1)));
    cells.add(median(Millis.of(row.cached, Sample::totalMs)));
    cells.add(Objects.toString(row.binaryBytes, NONE));
    cells.add(Objects.toString(row.registers, NONE));
    if (periodSeconds != null) {
      cells.add(Text.figure(100 * (total.medianMs() / 1e3 / periodSeconds), 1) + "%");
    }
    return cells;
  }

  private String title(Pack pack) {
    boolean hasNamesake =
        rows.stream()
            .anyMatch(row -> row.pack.name().equals(pack.name()) && !row.pack.equals(pack));
    return pack.name() + (hasNamesake ? " (" + pack.sha256().substring(0, 8) + ")" : "");
  }

  private static List<String> remarks(CompilerRow row) {
    if (!row.isTimed()) {
      String where = row.hasFailed() ? " on " + row.pack.name() + " for " + row.target() : "";
      return List.of(row.title() + where + " " + row.status() + ": " + row.reasonAndLog());
    }
    List<String> remarks = new ArrayList<>();
    if (row.notLaunched != null) {
      remarks.add(
          String.format(
              "Load and launch were not timed for %s, so no hash was checked: %s.",
              row.target(), row.notLaunched));
    }
    CompileTasks.CompilerInfo tool = row.tool;
    if (tool != null && tool.binding() != null && !tool.binding().equals(Text.word(row.binding))) {
      remarks.add(
          String.format(
              "The jni binding cannot call %s, so that compile goes through %s.",
              tool.title(), tool.binding()));
    }
    return remarks;
  }

  private ObjectNode json(CompilerRow row) {
    ObjectNode json =
        Json.object().put("pack", row.pack.name()).put("pack_sha256", row.pack.sha256());
    json.put("compiler", Text.word(row.route)).put("binding", Text.word(row.binding));
    put(json, "target", row.target());
    put(json, "version", row.version());
    put(json, "path", row.tool == null ? row.library : row.tool.path());
    put(json, "device", row.device == null ? null : row.device.title());
    if (!row.isTimed()) {
      return json.put("status", row.status()).put("reason", row.reasonAndLog());
    }
    json.setAll(figures(row.cold));
    put(json, "first", row.first);
    json.withObjectProperty("first").put("total_ms", requireNonNull(row.first).totalMs());
    put(json, "cached", row.cached.isEmpty() ? null : figures(row.cached));
    put(json, "binary_bytes", row.binaryBytes);
    put(json, "registers", row.registers);
    put(json, "not_launched", row.notLaunched);
    if (periodSeconds != null) {
      json.put("share_of_period", total(row.cold).medianMs() / 1e3 / periodSeconds);
    }
    return json;
  }

  private static ObjectNode figures(List<Sample> samples) {
    ObjectNode json = (ObjectNode) Json.tree(total(samples));
    ObjectNode stages = json.putObject("stages");
    for (Stage stage : STAGES) {
      put(stages, stage.name().replace(' ', '_'), Millis.of(samples, stage.millis()));
    }
    return json;
  }

  /** Leaves the field out if it has no value. */
  private static void put(ObjectNode json, String name, @Nullable Object value) {
    if (value != null) {
      json.set(name, Json.tree(value));
    }
  }

  private static Millis total(List<Sample> samples) {
    return requireNonNull(Millis.of(samples, Sample::totalMs));
  }

  private static String median(@Nullable Millis millis) {
    return millis == null ? NONE : Text.fixed(millis.medianMs(), 1);
  }
}
