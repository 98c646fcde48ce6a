package gpubench.results;

import gpubench.device.DeviceInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the command 'memory' prints, and stores as memory.json.
 *
 * @param status one of {@link Run}'s statuses
 * @param gpubench the version that measured it. Files of older versions lack it.
 */
public record MemoryMapFile(
    String status,
    @Nullable String error,
    DeviceInfo device,
    List<MemoryMap.Point> points,
    List<String> warnings,
    @Nullable String gpubench) {

  public MemoryMap map() {
    return new MemoryMap(points);
  }

  /** Says why the map is unfinished, if it is, and why each point without figures has none. */
  public List<String> missingFigures() {
    List<String> sentences = new ArrayList<>();
    if (!status.equals(Run.COMPLETE)) {
      String why = status + (error == null ? "" : ": " + error.lines().findFirst().orElse(""));
      sentences.add("the map is unfinished (" + why + "), and is shown as far as it got.");
    }
    List<MemoryMap.Point> missing = new ArrayList<>(points);
    missing.removeIf(point -> point.outcome().value() != null);
    sentences.addAll(new MemoryMap(missing).warnings());
    return sentences;
  }

  /** Returns all that a reader should know, the missing figures included. */
  public List<String> allWarnings() {
    return Stream.concat(missingFigures().stream(), warnings.stream()).distinct().toList();
  }
}
