package gpubench.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.result.Ceiling;
import gpubench.result.Compiler;
import gpubench.result.GateResult;
import gpubench.result.Tuning;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The run folder's text files: one for each step that ran. */
final class StepFiles {
  private static final Map<Compiler, String> COMPILER_FILES =
      Map.of(
          Compiler.NVCC, "nvcc.txt", Compiler.NVRTC, "nvrtc.txt", Compiler.OPENCL, "clbuild.txt");

  private final Map<String, List<String>> linesByFile = new TreeMap<>();

  private StepFiles() {}

  static Map<String, List<String>> of(RunRecord run) {
    StepFiles files = new StepFiles();
    files.add("device.txt", fields("", Json.tree(run.device)));
    files.add("serve-ready.txt", run.workerReplies);
    files.addGate("gate.txt", run.gate);
    run.tuning.forEach(
        (role, tuning) ->
            tuning
                .measured()
                .ifPresent(done -> files.add("tuning.txt", tuningLines(role.name(), done))));
    files.addFigures("raw.txt", run.raw);
    files.addCeiling("raw.txt", run.ceiling(RunRecord.RAW));
    run.sweep.forEach(
        (mib, point) -> {
          files.addFigures("sweep-" + mib + ".txt", point);
          files.addCeiling("sweep-" + mib + ".txt", run.ceiling(RunRecord.sweepStep(mib)));
        });
    files.addFigures("in-cache.txt", run.inCache);
    files.addCeiling("in-cache.txt", run.ceiling(RunRecord.IN_CACHE));
    files.addGate("pack2.txt", run.pack2Gate);
    files.addFigures("pack2.txt", run.pack2);
    if (run.plan.pack2() != null) {
      files.addCeiling("pack2.txt", run.ceiling(RunRecord.packStep(run.plan.pack2())));
    }
    files.addGate("inline.txt", run.inlineGate);
    files.addFigures("inline.txt", run.inline);
    run.recompile.forEach(
        (compiler, timing) ->
            files.addFigures(requireNonNull(COMPILER_FILES.get(compiler)), timing));
    return files.linesByFile;
  }

  private void addGate(String file, Outcome<GateResult> gate) {
    gate.measured().ifPresent(result -> add(file, result.lines()));
  }

  private void addFigures(String file, Outcome<?> outcome) {
    if (!(outcome instanceof Outcome.Skipped<?>)) {
      add(file, fields("", ResultJson.of(outcome)));
    }
  }

  private void addCeiling(String file, Outcome<Ceiling> ceiling) {
    ceiling.measured().ifPresent(found -> add(file, fields("ceiling.", Json.tree(found))));
  }

  private static List<String> tuningLines(String role, Tuning tuning) {
    return Stream.concat(
            tuning.candidates().stream()
                .map(candidate -> String.join("; ", fields("", Json.tree(candidate)))),
            Stream.of("chosen: " + tuning.chosen()))
        .map(line -> role + " " + line)
        .toList();
  }

  private void add(String file, List<String> lines) {
    if (!lines.isEmpty()) {
      linesByFile.computeIfAbsent(file, _ -> new ArrayList<>()).addAll(lines);
    }
  }

  /**
   * One "name: value" line for each field, under the names that result.json uses. Time series are
   * left to it.
   */
  private static List<String> fields(String prefix, JsonNode object) {
    return object
        .propertyStream()
        .filter(field -> !field.getKey().equals("series"))
        .flatMap(
            field ->
                field.getValue().isObject()
                    ? fields(prefix + field.getKey() + ".", field.getValue()).stream()
                    : Stream.of(prefix + field.getKey() + ": " + value(field.getValue())))
        .toList();
  }

  private static String value(JsonNode node) {
    if (node.isArray()) {
      return node.valueStream().map(StepFiles::value).collect(Collectors.joining(", "));
    }
    return node.isFloatingPointNumber()
        ? Text.figure(node.doubleValue(), 3)
        : Text.oneLine(node.asText());
  }
}
