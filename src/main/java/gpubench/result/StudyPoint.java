package gpubench.result;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A run's place in a study, which result.json keeps as an option so that any reader of runs can put
 * the study together again. A {@code repeat} measures that point once more at the end.
 */
public record StudyPoint(
    String id, int point, String pack, Map<String, String> parameters, boolean repeat) {
  public static final String OPTION = "study";

  public static final Comparator<Run> GRID_ORDER =
      Comparator.comparingInt(run -> of(run).map(StudyPoint::point).orElse(0));

  public static Optional<StudyPoint> of(Run run) {
    JsonNode stored = Json.tree(run.options().getOrDefault(OPTION, Map.of()));
    Map<String, String> parameters = new LinkedHashMap<>();
    stored
        .path("parameters")
        .propertyStream()
        .forEach(each -> parameters.put(each.getKey(), each.getValue().asText()));
    return Optional.of(
            new StudyPoint(
                stored.path("id").asText(),
                stored.path("point").asInt(),
                stored.path("pack").asText(),
                parameters,
                stored.path("repeat").asBoolean()))
        .filter(point -> point.point > 0);
  }

  public StudyPoint repeated() {
    return new StudyPoint(id, point, pack, parameters, true);
  }

  /** As "argon2 (memory_kib=65536, passes=1)". */
  public String title() {
    return Text.oneLine(
        parameters.isEmpty()
            ? pack
            : parameters.entrySet().stream()
                .map(Object::toString)
                .collect(Collectors.joining(", ", pack + " (", ")")));
  }
}
