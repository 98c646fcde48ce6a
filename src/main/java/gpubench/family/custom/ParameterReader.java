package gpubench.family.custom;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.Field;
import gpubench.pack.Revision;
import gpubench.pack.recipe.Variable;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a pack's design parameters, and changes them for --set. */
final class ParameterReader {
  private static final String PARAMETERS = "parameters";
  private static final String DATASET_MIB = "dataset_mib";
  private static final String REFERENCE = "reference";

  private ParameterReader() {}

  static Map<String, Long> read(Field manifest) {
    Set<String> taken = new HashSet<>(List.of("round_up", "prime"));
    Stream.of(Variable.values()).map(Variable::identifier).forEach(taken::add);
    Map<String, Long> parameters = new LinkedHashMap<>();
    manifest
        .find(PARAMETERS)
        .map(Field::members)
        .orElse(Map.of())
        .forEach(
            (name, value) -> {
              if (!name.matches("[A-Za-z_]\\w*") || !taken.add(name.toLowerCase(Locale.ROOT))) {
                throw new BadInputException(
                    "%s needs another name: one of letters, digits and _, which in any case differs"
                        + " from the others and from gpubench's own, such as count and"
                        + " dataset_mib.",
                    value.origin());
              }
              value.require(
                  value.node().canConvertToExactIntegral() && value.node().canConvertToLong(),
                  "a whole number of up to 63 bits, without quotes");
              parameters.put(name, value.node().longValue());
            });
    return parameters;
  }

  /** A reference brings the dataset's size with it, and a built-in one its own parameters. */
  static List<String> settable(Field manifest) {
    return Stream.of(
            read(manifest).keySet().stream(),
            Stream.of(DATASET_MIB).filter(name -> manifest.has(name) && manifest.has(REFERENCE)),
            manifest.find(REFERENCE).filter(reference -> reference.has("family")).stream()
                .flatMap(reference -> reference.without("family").members().keySet().stream()))
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  static boolean isPlaceholder(JsonNode value) {
    return value.asText().matches("\\$\\{[^}]*\\}");
  }

  static void revise(Revision draft, Map<String, Setting> values) {
    values.forEach(
        (name, given) -> {
          String text = given.text();
          boolean ofTheReference =
              draft.json().path(REFERENCE).has("family") && draft.json().path(REFERENCE).has(name);
          if (ofTheReference
              && draft.json().path(REFERENCE).path(name).isTextual()
              && !isPlaceholder(draft.json().path(REFERENCE).path(name))) {
            draft.json().withObjectProperty(REFERENCE).put(name, text);
            return;
          }
          if (!text.strip().matches("-?\\d{1,18}")) {
            throw given.invalid("a whole number of up to 18 digits");
          }
          long value = Long.parseLong(text.strip());
          if (ofTheReference) {
            draft.json().withObjectProperty(REFERENCE).put(name, value);
          }
          if (draft.json().path(PARAMETERS).has(name)) {
            draft.json().withObjectProperty(PARAMETERS).put(name, value);
          } else if (name.equals(DATASET_MIB)) {
            draft.json().put(name, value);
          }
        });
  }
}
