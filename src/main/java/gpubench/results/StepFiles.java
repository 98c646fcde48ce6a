package gpubench.results;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The text files of a run folder, one for each step that ran. They repeat result.json. */
public final class StepFiles {
  private final Map<String, List<String>> linesByFile = new TreeMap<>();

  private StepFiles() {}

  /** Returns the lines of each file, by its name. */
  public static Map<String, List<String>> of(Run run) {
    StepFiles files = new StepFiles();
    files.addFigures("device.txt", Outcome.of(run.device()));
    run.results().forEach(result -> result.write(files));
    return files.linesByFile;
  }

  public void add(String file, String line) {
    linesByFile.computeIfAbsent(file, _ -> new ArrayList<>()).add(line);
  }

  public void addGate(String file, @Nullable GateResult gate) {
    if (gate != null) {
      gate.lines().forEach(line -> add(file, line));
    }
  }

  public void addFigures(String file, Outcome<?> outcome) {
    if (outcome.value() != null || outcome.isWrong()) {
      fields(outcome).forEach(line -> add(file, line));
    }
  }

  /** Returns a "name: value" line for each field that result.json has, apart from time series. */
  static List<String> fields(Object record) {
    List<String> lines = new ArrayList<>();
    addFields("", Json.tree(record), lines);
    return lines;
  }

  private static void addFields(String prefix, JsonNode object, List<String> lines) {
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      JsonNode value = field.getValue();
      if (field.getKey().equals("series") || value.has("skipped")) {
        continue;
      }
      if (value.isObject()) {
        addFields(prefix + field.getKey() + ".", value, lines);
      } else {
        lines.add(prefix + field.getKey() + ": " + text(value));
      }
    }
  }

  private static String text(JsonNode node) {
    if (node.isArray()) {
      return node.valueStream().map(StepFiles::text).collect(Collectors.joining(", "));
    }
    return node.isFloatingPointNumber()
        ? Text.figure(node.doubleValue(), 3)
        : Text.oneLine(node.asText());
  }
}
