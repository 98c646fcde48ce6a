package gpubench.recompile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Failure;
import gpubench.compiler.Recompiler;
import gpubench.pack.Pack;
import gpubench.stats.Quantiles;
import gpubench.system.Host;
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

/** The entries as a table and as JSON. */
public final class Timings {
  private static final String NONE = "n/a";

  /** One figure over the samples. */
  private record Spread(double medianMs, double minMs, double maxMs, List<Double> samplesMs) {
    static Optional<Spread> of(
        List<Entry.Sample> samples, Function<Entry.Sample, @Nullable Double> figure) {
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

  private record Stage(String name, Function<Entry.Sample, @Nullable Double> millis) {}

  private static final List<Stage> STAGES =
      List.of(
          new Stage("generate", Entry.Sample::generateMs),
          new Stage("compile", Entry.Sample::compileMs),
          new Stage("load", Entry.Sample::loadMs),
          new Stage("first hash", Entry.Sample::firstHashMs));

  private final List<Entry> entries;
  private final @Nullable Double periodSeconds;
  private final Host host = Host.here();

  Timings(List<Entry> entries, @Nullable Double periodSeconds) {
    this.entries = entries;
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
                        Stream.of(headings),
                        entries.stream().map(entry -> cells(entry, headings.size())))
                    .toList()));
    lines.add("");
    lines.add(
        "Milliseconds, as medians of cold samples. 'first' is the first in a process, and 'cached'"
            + " the same source again.");
    lines.add(
        "Host: " + Objects.toString(host.cpu(), "unknown CPU") + ", " + host.cores() + " cores.");
    entries.stream().flatMap(Timings::remarks).distinct().forEach(lines::add);
    return lines;
  }

  public ObjectNode json() {
    ObjectNode json = Json.object().set("host", Json.tree(host));
    if (periodSeconds != null) {
      json.put("period_seconds", periodSeconds);
    }
    ArrayNode timings = json.putArray("timings");
    ArrayNode others = json.putArray("not_timed");
    for (Entry entry : entries) {
      if (entry.isTimed()) {
        timings.add(timed(entry));
      } else {
        others.add(
            identity(entry).put("status", entry.status()).put("reason", reasonAndLog(entry)));
      }
    }
    return json;
  }

  /** Throws where a compiler failed, hung or was wrong, or where there was none. */
  public void requireSuccess() {
    List<Entry> failed = entries.stream().filter(Entry::hasFailed).toList();
    boolean anyTimed = entries.stream().anyMatch(Entry::isTimed);
    if (!failed.isEmpty()) {
      boolean wrong = failed.stream().anyMatch(entry -> entry.status().equals("wrong"));
      throw (wrong ? Failure.WRONG_RESULTS : anyTimed ? Failure.STOPPED : Failure.COMPILE_ERROR)
          .error(
              "no timing for "
                  + failed.stream()
                      .map(
                          entry ->
                              entry.title()
                                  + " on "
                                  + entry.pack.name()
                                  + " ("
                                  + entry.status()
                                  + ")")
                      .distinct()
                      .collect(Collectors.joining(", "))
                  + ". The output has the logs.");
    }
    if (!anyTimed) {
      throw Failure.UNAVAILABLE.error(
          "there is no compiler to time. 'gpubench devices' says what to install.");
    }
  }

  private List<String> cells(Entry entry, int columns) {
    List<String> cells = new ArrayList<>(List.of(title(entry.pack), entry.title(), entry.target()));
    if (entry.isTimed()) {
      Spread total = total(entry.cold).orElseThrow();
      STAGES.forEach(stage -> cells.add(median(Spread.of(entry.cold, stage.millis()))));
      Stream.of(
              total.medianMs(), total.minMs(), total.maxMs(), requireNonNull(entry.first).totalMs())
          .forEach(millis -> cells.add(Text.fixed(millis, 1)));
      cells.add(median(total(entry.cached)));
      cells.add(Objects.toString(entry.binaryBytes, NONE));
      cells.add(Objects.toString(entry.registers, NONE));
      shareOfPeriod(total).ifPresent(share -> cells.add(Text.figure(100 * share, 1) + "%"));
    } else {
      cells.addAll(Collections.nCopies(STAGES.size(), ""));
      cells.add(entry.status());
      cells.addAll(Collections.nCopies(columns - cells.size(), ""));
    }
    return cells;
  }

  private String title(Pack pack) {
    boolean hasNamesake =
        entries.stream()
            .anyMatch(entry -> entry.pack.name().equals(pack.name()) && !entry.pack.equals(pack));
    return pack.name() + (hasNamesake ? " (" + pack.sha256().substring(0, 8) + ")" : "");
  }

  private static Stream<String> remarks(Entry entry) {
    if (!entry.isTimed()) {
      return Stream.of(
          entry.title()
              + (entry.hasFailed() ? " on " + entry.pack.name() + " for " + entry.target() : "")
              + " "
              + entry.status()
              + ": "
              + reasonAndLog(entry));
    }
    return Stream.concat(
        Stream.ofNullable(entry.notLaunched)
            .map(
                why ->
                    "Load and launch were not timed for "
                        + entry.target()
                        + ", so no hash was checked: "
                        + why
                        + "."),
        Stream.ofNullable(entry.tool)
            .filter(
                tool -> tool.binding() != null && !tool.binding().equals(Text.word(entry.binding)))
            .map(
                tool ->
                    "The jni binding cannot call "
                        + tool.title()
                        + ", so that compile goes through "
                        + tool.binding()
                        + "."));
  }

  private static String reasonAndLog(Entry entry) {
    String reason =
        entry.status().equals("hung")
            ? "no answer in time. If it is only slow, raise --timeout."
            : entry.reason();
    return entry.hasFailed()
        ? Stream.concat(Stream.of(reason), entry.log.stream()).collect(Collectors.joining("\n"))
        : reason;
  }

  private ObjectNode timed(Entry entry) {
    ObjectNode json = identity(entry).setAll(figures(entry.cold));
    json.set("first", Json.tree(entry.first));
    json.withObjectProperty("first").put("total_ms", requireNonNull(entry.first).totalMs());
    if (!entry.cached.isEmpty()) {
      json.set("cached", figures(entry.cached));
    }
    Optional.ofNullable(entry.binaryBytes).ifPresent(bytes -> json.put("binary_bytes", bytes));
    Optional.ofNullable(entry.registers).ifPresent(registers -> json.put("registers", registers));
    Optional.ofNullable(entry.notLaunched).ifPresent(why -> json.put("not_launched", why));
    shareOfPeriod(total(entry.cold).orElseThrow())
        .ifPresent(share -> json.put("share_of_period", share));
    return json;
  }

  private static ObjectNode identity(Entry entry) {
    ObjectNode json =
        Json.object()
            .put("pack", entry.pack.name())
            .put("pack_sha256", entry.pack.sha256())
            .put("compiler", Text.word(entry.route))
            .put("binding", Text.word(entry.binding))
            .put("target", entry.target());
    entry.version().ifPresent(version -> json.put("version", version));
    Optional.ofNullable(entry.tool)
        .map(Recompiler.Tool::path)
        .or(() -> Optional.ofNullable(entry.library))
        .ifPresent(path -> json.put("path", path));
    Optional.ofNullable(entry.device).ifPresent(device -> json.put("device", device.title()));
    return json;
  }

  private static ObjectNode figures(List<Entry.Sample> samples) {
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

  private static Optional<Spread> total(List<Entry.Sample> samples) {
    return Spread.of(samples, Entry.Sample::totalMs);
  }

  private static String median(Optional<Spread> spread) {
    return spread.map(each -> Text.fixed(each.medianMs(), 1)).orElse(NONE);
  }
}
