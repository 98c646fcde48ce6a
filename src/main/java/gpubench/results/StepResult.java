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

/**
 * One step's part of a {@link Run}: a record whose components are top-level fields of result.json.
 *
 * <p>A result holds only what was measured. The sentences, cells and charts about it are derived in
 * {@link #describe}, so a stored run prints just as a new one does. {@code CostsResult} is a small
 * example. {@code ResultReader} lists the implementations.
 */
public interface StepResult {
  /** Adds the step's metrics, curves and doubts to {@code out}. */
  void describe(Run run, List<Description.Part> out);

  /** Recomputes the step's figures from any samples that it stores, for {@code verify}. */
  default void check(Run run, FigureCheck check) {}

  /** Adds the step's text files to the run folder. */
  default void write(StepFiles files) {}

  /** Whether the step stopped the run because a pack failed its test vectors. */
  default boolean failedItsGate() {
    return false;
  }

  /** The text files of a run folder, one for each step that ran. They repeat result.json. */
  final class StepFiles {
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
}
