package gpubench.results;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import gpubench.text.Json;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run's place in a study, which result.json keeps as an option so that any reader of runs can put
 * the study together again.
 *
 * @param parameters the values that --vary, or the suffix of its pack's name, gave this point
 * @param repeat whether the run measures the point once more at the study's end
 * @param set the values that --set gave every point of this pack
 * @param datasetMib the size that --dataset-mib gave every point, if it was used
 * @param packSha256 the pack's digest before any parameter was changed. Early files lack it.
 * @param require the study's limits
 */
public record StudyPoint(
    String id,
    int point,
    String pack,
    Map<String, String> parameters,
    boolean repeat,
    Map<String, String> set,
    @Nullable Integer datasetMib,
    @Nullable String packSha256,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Requirement> require) {
  public static final String OPTION = "study";

  /** The name under which a point has its compiler among its parameters. */
  public static final String COMPILER = "compiler";

  public static final Comparator<Run> GRID_ORDER =
      Comparator.comparingInt(run -> of(run).map(StudyPoint::point).orElse(0));

  public static Optional<StudyPoint> of(Run run) {
    JsonNode stored = Json.tree(run.options().getOrDefault(OPTION, Map.of()));
    if (stored.path("point").asInt() <= 0) {
      return Optional.empty();
    }
    return Optional.of(
        new StudyPoint(
            stored.path("id").asText(),
            stored.path("point").asInt(),
            stored.path("pack").asText(),
            texts(stored.path("parameters")),
            stored.path("repeat").asBoolean(),
            texts(stored.path("set")),
            stored.has("dataset_mib") ? Integer.valueOf(stored.path("dataset_mib").asInt()) : null,
            stored.path("pack_sha256").textValue(),
            stored
                .path("require")
                .valueStream()
                .flatMap(limit -> Requirement.parse(limit.asText()).stream())
                .toList()));
  }

  public StudyPoint repeated() {
    return new StudyPoint(id, point, pack, parameters, true, set, datasetMib, packSha256, require);
  }

  /** Returns the varied values, followed by the set ones. */
  public Map<String, String> allValues() {
    Map<String, String> values = new LinkedHashMap<>(parameters);
    values.putAll(set);
    return values;
  }

  /** As "argon2 (memory_kib=65536, passes=1)", with the marks of the pack that was measured. */
  public String title(PackId measured) {
    return measured.titleWith(pack, allValues());
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new LinkedHashMap<>();
    object.propertyStream().forEach(each -> texts.put(each.getKey(), each.getValue().asText()));
    return texts;
  }
}
