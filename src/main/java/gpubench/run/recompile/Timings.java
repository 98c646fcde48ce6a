package gpubench.run.recompile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.task.CompileTasks;
import gpubench.pack.Pack;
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
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows as a table and as JSON. */
public final class Timings {
  private static final String NONE = "n/a";

  /** One figure over the samples. */
  private record Spread(double medianMs, double minMs, double maxMs, List<Double> samplesMs) {
    static Optional<Spread> of(
        List<CompilerRow.Sample> samples, Function<CompilerRow.Sample, @Nullable Double> figure) {
      List<Double> millis =
          samples.stream().flatMap(sample -> Stream.ofNullable(figure.apply(sample))).toList();
      return millis.isEmpty()
          ? Optional.empty()
          : Optional.of(
              new Spread(
                  Quantiles.median(millis),
                  Collections.min(millis),
                  Collections.max(millis),
                  millis));
    }
  }

  private record Stage(String name, Function<CompilerRow.Sample, @Nullable Double> millis) {}

  private static final List<Stage> STAGES =
      List.of(
          new Stage("generate", CompilerRow.Sample::generateMs),
          new Stage("compile", CompilerRow.Sample::compileMs),
          new Stage("load", CompilerRow.Sample::loadMs),
          new Stage("first hash", CompilerRow.Sample::firstHashMs));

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
    List<String> lines =
        new ArrayList<>(
            Markdown.table(
                Stream.concat(
                        Stream.of(headings), rows.stream().map(row -> cells(row, headings.size())))
                    .toList()));
    lines.add("");
    lines.add(
        "Milliseconds, as medians of cold samples. 'first' is the first in a process, and 'cached'"
            + " the same source again.");
    lines.add(
        "Host: " + Objects.toString(host.cpu(), "unknown CPU") + ", " + host.cores() + " cores.");
    rows.stream().flatMap(Timings::remarks).distinct().forEach(lines::add);
    return lines;
  }

  public ObjectNode json() {
    ObjectNode json = Json.object().set("host", Json.tree(host));
    if (periodSeconds != null) {
      json.put("period_seconds", periodSeconds);
    }
    ArrayNode timings = json.putArray("timings");
    ArrayNode others = json.putArray("not_timed");
    for (CompilerRow row : rows) {
      if (row.isTimed()) {
        timings.add(timed(row));
      } else {
        others.add(identity(row).put("status", row.status()).put("reason", reasonAndLog(row)));
      }
    }
    return json;
  }

  /** Throws where a compiler failed, hung or was wrong, or where there was none. */
  public void requireSuccess() {
    List<CompilerRow> failed = rows.stream().filter(CompilerRow::hasFailed).toList();
    boolean anyTimed = rows.stream().anyMatch(CompilerRow::isTimed);
    if (!failed.isEmpty()) {
      boolean wrong = failed.stream().anyMatch(row -> row.status().equals("wrong"));
      String message =
          "no timing for "
              + failed.stream()
                  .map(row -> row.title() + " on " + row.pack.name() + " (" + row.status() + ")")
                  .distinct()
                  .collect(Collectors.joining(", "))
              + ". The output has the logs.";
      if (wrong) {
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
    if (row.isTimed()) {
      Spread total = total(row.cold).orElseThrow();
      STAGES.forEach(stage -> cells.add(median(Spread.of(row.cold, stage.millis()))));
      Stream.of(total.medianMs(), total.minMs(), total.maxMs(), requireNonNull(row.first).totalMs())
          .forEach(millis -> cells.add(Text.fixed(millis, 1)));
      cells.add(median(total(row.cached)));
      cells.add(Objects.toString(row.binaryBytes, NONE));
      cells.add(Objects.toString(row.registers, NONE));
      shareOfPeriod(total).ifPresent(share -> cells.add(Text.figure(100 * share, 1) + "%"));
    } else {
      cells.addAll(Collections.nCopies(STAGES.size(), ""));
      cells.add(row.status());
      cells.addAll(Collections.nCopies(columns - cells.size(), ""));
    }
    return cells;
  }

  private String title(Pack pack) {
    boolean hasNamesake =
        rows.stream()
            .anyMatch(row -> row.pack.name().equals(pack.name()) && !row.pack.equals(pack));
    return pack.name() + (hasNamesake ? " (" + pack.sha256().substring(0, 8) + ")" : "");
  }

  private static Stream<String> remarks(CompilerRow row) {
    if (!row.isTimed()) {
      return Stream.of(
          row.title()
              + (row.hasFailed() ? " on " + row.pack.name() + " for " + row.target() : "")
              + " "
              + row.status()
              + ": "
              + reasonAndLog(row));
    }
    return Stream.concat(
        Stream.ofNullable(row.notLaunched)
            .map(
                why ->
                    String.format(
                        "Load and launch were not timed for %s, so no hash was checked: %s.",
                        row.target(), why)),
        Stream.ofNullable(row.tool)
            .filter(
                tool -> tool.binding() != null && !tool.binding().equals(Text.word(row.binding)))
            .map(
                tool ->
                    String.format(
                        "The jni binding cannot call %s, so that compile goes through %s.",
                        tool.title(), tool.binding())));
  }

  private static String reasonAndLog(CompilerRow row) {
    String reason =
        row.status().equals("hung")
            ? "no answer in time. If it is only slow, raise --timeout."
            : row.reason();
    return row.hasFailed()
        ? Stream.concat(Stream.of(reason), row.log.stream()).collect(Collectors.joining("\n"))
        : reason;
  }

  private ObjectNode timed(CompilerRow row) {
    ObjectNode json = identity(row).setAll(figures(row.cold));
    json.set("first", Json.tree(row.first));
    json.withObjectProperty("first").put("total_ms", requireNonNull(row.first).totalMs());
    if (!row.cached.isEmpty()) {
      json.set("cached", figures(row.cached));
    }
    Optional.ofNullable(row.binaryBytes).ifPresent(bytes -> json.put("binary_bytes", bytes));
    Optional.ofNullable(row.registers).ifPresent(registers -> json.put("registers", registers));
    Optional.ofNullable(row.notLaunched).ifPresent(why -> json.put("not_launched", why));
    shareOfPeriod(total(row.cold).orElseThrow())
        .ifPresent(share -> json.put("share_of_period", share));
    return json;
  }

  private static ObjectNode identity(CompilerRow row) {
    ObjectNode json =
        Json.object()
            .put("pack", row.pack.name())
            .put("pack_sha256", row.pack.sha256())
            .put("compiler", Text.word(row.route))
            .put("binding", Text.word(row.binding))
            .put("target", row.target());
    row.version().ifPresent(version -> json.put("version", version));
    Optional.ofNullable(row.tool)
        .map(CompileTasks.CompilerInfo::path)
        .or(() -> Optional.ofNullable(row.library))
        .ifPresent(path -> json.put("path", path));
    Optional.ofNullable(row.device).ifPresent(device -> json.put("device", device.title()));
    return json;
  }

  private static ObjectNode figures(List<CompilerRow.Sample> samples) {
    ObjectNode json = (ObjectNode) Json.tree(total(samples).orElseThrow());
    ObjectNode stages = json.putObject("stages");
    STAGES.forEach(
        stage ->
            Spread.of(samples, stage.millis())
                .ifPresent(
                    spread -> stages.set(stage.name().replace(' ', '_'), Json.tree(spread))));
    return json;
  }

  private Optional<Double> shareOfPeriod(Spread total) {
    return Optional.ofNullable(periodSeconds).map(seconds -> total.medianMs() / 1e3 / seconds);
  }

  private static Optional<Spread> total(List<CompilerRow.Sample> samples) {
    return Spread.of(samples, CompilerRow.Sample::totalMs);
  }

  private static String median(Optional<Spread> spread) {
    return spread.map(each -> Text.fixed(each.medianMs(), 1)).orElse(NONE);
  }
}
