package gpubench.run.recompile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.task.CompileTasks;
import gpubench.child.task.CompileTasks.FindLibraries;
import gpubench.child.task.DeviceTasks.Places;
import gpubench.device.BindingName;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.run.process.ChildStarter;
import gpubench.run.recompile.CompilerComparison.CompilerProcess;
import gpubench.run.recompile.CompilerComparison.Rounds;
import gpubench.run.recompile.CompilerRow.Sample;
import gpubench.run.recompile.RecompilePlan.Route;
import gpubench.stats.Quantiles;
import gpubench.system.Host;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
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

/**
 * The command {@code recompile}. It makes a {@link CompilerRow} for each compiler that the plan
 * asks for, and times the rows of each pack and architecture as one {@link CompilerComparison}. The
 * results can be printed at any time, as a table or as JSON.
 */
public final class Recompile {
  private static final String USUAL_ARCHITECTURE = "sm_90";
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

  private final RecompilePlan plan;
  private final Progress progress;
  private final Places places;
  private final List<String> libraries = new ArrayList<>();
  private final List<List<CompilerRow>> comparisons = new ArrayList<>();
  private @Nullable BenchException noLibrary;

  /** Finds the devices and libraries, and refuses a faulty plan before anything is timed. */
  public Recompile(RecompilePlan plan, Progress progress) {
    this.plan = plan;
    this.progress = progress;
    try (CompilerProcess scout =
        new CompilerProcess(BindingName.PANAMA, null, ChildStarter.Caches.OFF, progress)) {
      places = scout.bench.call(new Places.Find(plan.device()));
      try {
        if (plan.routes().stream().anyMatch(Route::usesNvrtc)) {
          libraries.addAll(scout.bench.call(new FindLibraries(plan.libraries())));
        }
      } catch (UnavailableException e) {
        noLibrary = e;
      }
    }
    String own = places.card() == null ? USUAL_ARCHITECTURE : places.card().architecture();
    List<String> architectures =
        plan.architectures().stream()
            .map(each -> each.equals(RecompilePlan.NATIVE) ? own : each)
            .distinct()
            .toList();
    for (Pack pack : plan.packs()) {
      for (String architecture : architectures) {
        List<CompilerRow> rows = new ArrayList<>();
        for (Route route : plan.routes()) {
          // OpenCL has no architectures, so it is timed once, beside the first.
          if (route != Route.OPENCL || architecture.equals(architectures.getFirst())) {
            rows.addAll(rows(pack, route, architecture));
          }
        }
        comparisons.add(rows);
      }
    }
  }

  public void run() {
    Rounds rounds = null;
    for (List<CompilerRow> rows : comparisons) {
      for (boolean cached : plan.cached() ? List.of(false, true) : List.of(false)) {
        List<CompilerRow> running = rows.stream().filter(row -> row.problem == null).toList();
        if (running.isEmpty()) {
          break;
        }
        if (rounds == null || !rounds.first.equals(running.getFirst().pack)) {
          rounds = new Rounds(running.getFirst().pack);
        }
        try (CompilerComparison comparison =
            new CompilerComparison(plan, places, running, rounds, cached, progress)) {
          comparison.run();
        }
      }
    }
  }

  private List<CompilerRow> allRows() {
    return comparisons.stream().flatMap(List::stream).toList();
  }

  private List<CompilerRow> rows(Pack pack, Route route, String architecture) {
    // With no card to load its code, no binding has a part in nvcc's time.
    boolean needsNoBinding = route == Route.NVCC && places.cuda() == null;
    boolean hasLibraries = route.usesNvrtc() && noLibrary == null;
    String target = route == Route.OPENCL ? "" : architecture;
    List<CompilerRow> rows = new ArrayList<>();
    for (int i = 0; i < (hasLibraries ? libraries.size() : 1); i++) {
      for (BindingName binding : needsNoBinding ? List.of(BindingName.PANAMA) : plan.bindings()) {
        CompilerRow row =
            new CompilerRow(pack, route, binding, hasLibraries ? libraries.get(i) : null, target);
        row.problem = route.usesNvrtc() ? noLibrary : null;
        place(row);
        rows.add(row);
      }
    }
    return rows;
  }

  /** Gives the row its device, or the reason why it has none. Refuses a shape that is unfit. */
  private void place(CompilerRow row) {
    Lane.Name lane = row.route == Route.OPENCL ? Lane.Name.OPENCL : Lane.Name.CUDA;
    DeviceInfo device = lane == Lane.Name.CUDA ? places.cuda() : places.openCl();
    String absent = places.problems().get(lane);
    if (!row.pack.spec().recipes().containsKey(lane)) {
      row.problem =
          new UnavailableException("the pack has no kernel for the " + Text.word(lane) + " lane");
    } else if (lane == Lane.Name.CUDA) {
      row.notLaunched = device == null ? absent : null;
      plan.shapeFor(row.pack, List.of(Feature.CUDA));
    } else if (device == null) {
      row.problem = new UnavailableException(String.valueOf(absent));
    } else {
      row.device = device;
      plan.shapeFor(row.pack, device.features());
    }
  }

  /** Returns the timings so far as a table, with remarks beneath it. */
  public List<String> lines() {
    List<String> headings = new ArrayList<>(List.of("pack", "compiler", "target"));
    STAGES.forEach(stage -> headings.add(stage.name()));
    headings.addAll(List.of("total", "min", "max", "first", "cached", "bytes", "registers"));
    if (plan.periodSeconds() != null) {
      headings.add("period lost");
    }
    List<List<String>> table = new ArrayList<>(List.of(headings));
    allRows().forEach(row -> table.add(cells(row, headings.size())));
    List<String> lines = new ArrayList<>(Markdown.table(table));
    lines.add("");
    lines.add(
        "Milliseconds, as medians of cold samples. 'first' is the first in a process, and 'cached'"
            + " the same source again.");
    Host host = Host.here();
    lines.add(
        "Host: " + Objects.toString(host.cpu(), "unknown CPU") + ", " + host.cores() + " cores.");
    allRows().stream().flatMap(row -> remarks(row).stream()).distinct().forEach(lines::add);
    return lines;
  }

  public ObjectNode json() {
    ObjectNode json = Json.object();
    put(json, "host", Host.here());
    put(json, "period_seconds", plan.periodSeconds());
    ArrayNode timings = json.putArray("timings");
    ArrayNode others = json.putArray("not_timed");
    allRows().forEach(row -> (row.isTimed() ? timings : others).add(json(row)));
    return json;
  }

  /** Throws if a compiler failed, hung or gave a wrong hash, or if there was none to time. */
  public void requireSuccess() {
    List<CompilerRow> failed = allRows().stream().filter(CompilerRow::hasFailed).toList();
    boolean anyTimed = allRows().stream().anyMatch(CompilerRow::isTimed);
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
    if (plan.periodSeconds() != null) {
      cells.add(Text.figure(100 * (total.medianMs() / 1e3 / plan.periodSeconds()), 1) + "%");
    }
    return cells;
  }

  private String title(Pack pack) {
    boolean hasNamesake =
        allRows().stream()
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
      String untimed = "Load and launch were not timed for " + row.target();
      remarks.add(untimed + ", so no hash was checked: " + row.notLaunched + ".");
    }
    CompileTasks.CompilerInfo tool = row.tool;
    if (tool != null && tool.binding() != null && !tool.binding().equals(Text.word(row.binding))) {
      String cannot = "The jni binding cannot call " + tool.title();
      remarks.add(cannot + ", so that compile goes through " + tool.binding() + ".");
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
    if (plan.periodSeconds() != null) {
      json.put("share_of_period", total(row.cold).medianMs() / 1e3 / plan.periodSeconds());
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
