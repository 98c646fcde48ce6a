package gpubench.results;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The run folder's text files: one for each step that ran. */
public final class StepFiles {
  private final Map<String, List<String>> linesByFile = new TreeMap<>();

  private StepFiles() {}

  public static Map<String, List<String>> of(Run run) {
    StepFiles files = new StepFiles();
    files.add("device.txt", fields(run.device()));
    run.results().forEach(result -> result.write(files));
    return files.linesByFile;
  }

  public void add(String file, List<String> lines) {
    linesByFile.computeIfAbsent(file, _ -> new ArrayList<>()).addAll(lines);
  }

  public void addGate(String file, @Nullable GateResult gate) {
    if (gate != null) {
      add(file, gate.lines());
    }
  }

  public void addFigures(String file, Outcome<?> outcome) {
    if (outcome.value() != null || outcome.isWrong()) {
      add(file, fields(outcome));
    }
  }

  /** Returns a "name: value" line for each field that result.json has, apart from time series. */
  static List<String> fields(Object record) {
    return fields("", Json.tree(record)).toList();
  }

  private static Stream<String> fields(String prefix, JsonNode object) {
    return object
        .propertyStream()
        .filter(field -> !field.getKey().equals("series") && !field.getValue().has("skipped"))
        .flatMap(
            field ->
                field.getValue().isObject()
                    ? fields(prefix + field.getKey() + ".", field.getValue())
                    : Stream.of(prefix + field.getKey() + ": " + value(field.getValue())));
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
