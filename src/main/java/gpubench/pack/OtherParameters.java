package gpubench.pack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.recipe.Recipe;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The vectors of a custom pack that hold for other parameters than the pack's own. Such a case has
 * a field such as {@code "parameters": {"height": 5}}, and the parameters that it leaves out have
 * the pack's own values.
 */
public final class OtherParameters {
  private static final String FIELD = "parameters";
  private static final int MOST_SETS = 64;

  private OtherParameters() {}

  /** Returns the assignments that lead to each further set of parameters in the pack's vectors. */
  public static List<List<Setting>> namedByTheVectors(Pack pack) {
    Field file = vectorsFile(pack).orElse(null);
    if (file == null) {
      return List.of();
    }
    Map<String, Long> own = parametersOf(pack.snapshot().json(Packs.MANIFEST));
    Set<Map<String, Long>> sets = new LinkedHashSet<>();
    VectorsReader.casesIn(file).forEach(each -> sets.add(parametersOf(each, own)));
    sets.remove(own);
    return sets.stream().map(set -> assignments(set, file.file())).toList();
  }

  /**
   * Makes a revision's vectors the cases that the original pack has for the revision's parameters.
   * Returns false, and changes nothing, if it has none.
   */
  public static boolean takeVectors(Revision draft) {
    Field file = vectorsFile(draft.original()).orElse(null);
    Field original = draft.original().snapshot().json(Packs.MANIFEST);
    Map<String, Long> own = parametersOf(original);
    Map<String, Long> wanted = parametersOf(draft.manifest());
    if (file == null
        || own.equals(wanted)
        || !original.without(FIELD).node().equals(draft.manifest().without(FIELD).node())) {
      return false;
    }
    List<Field> cases = casesFor(wanted, VectorsReader.casesIn(file), own);
    if (!cases.isEmpty()) {
      ObjectNode json = ((ObjectNode) file.node()).without("warps");
      json.putArray("cases")
          .addAll(cases.stream().map(each -> each.without(FIELD).node()).toList());
      draft.put(VectorsWriter.fileOf(original), Json.pretty(json));
    }
    return !cases.isEmpty();
  }

  /**
   * Selects the cases that hold for the {@code wanted} parameters, in a pack with its {@code own}.
   */
  static List<Field> casesFor(Map<String, Long> wanted, List<Field> cases, Map<String, Long> own) {
    if (cases.stream().map(each -> parametersOf(each, own)).distinct().count() > MOST_SETS) {
      throw new BadInputException(
          "%s has over %s sets of parameters, each of which the gate must compile. Keep fewer.",
          cases.getFirst().file(), MOST_SETS);
    }
    return cases.stream().filter(each -> parametersOf(each, own).equals(wanted)).toList();
  }

  /** Returns the cases that name other parameters than the manifest's. */
  static List<JsonNode> otherCases(Field file, Field manifest) {
    Map<String, Long> own = parametersOf(manifest);
    return VectorsReader.casesIn(file).stream()
        .filter(each -> !parametersOf(each, own).equals(own))
        .map(Field::node)
        .toList();
  }

  private static Map<String, Long> parametersOf(Field vectorCase, Map<String, Long> own) {
    Map<String, Long> all = new TreeMap<>(own);
    for (Map.Entry<String, Field> parameter : vectorCase.membersOf(FIELD).entrySet()) {
      Field value = parameter.getValue();
      if (!own.containsKey(parameter.getKey())) {
        throw value.error("is not among the parameters in pack.json. Add it there, or remove it.");
      }
      value.require(
          value.node().canConvertToExactIntegral() && value.node().canConvertToLong(),
          "a whole number of up to 63 bits, without quotes");
      all.put(parameter.getKey(), value.node().longValue());
    }
    return all;
  }

  private static Map<String, Long> parametersOf(Field manifest) {
    Map<String, Long> values = new TreeMap<>();
    manifest.membersOf(FIELD).forEach((name, value) -> values.put(name, value.node().asLong()));
    return values;
  }

  private static List<Setting> assignments(Map<String, Long> parameters, String origin) {
    return parameters.entrySet().stream()
        .map(each -> new Setting(origin + ":", each.toString()))
        .toList();
  }

  private static Optional<Field> vectorsFile(Pack pack) {
    if (pack.guarantees(Recipe.Guarantee.KNOWN_ARGUMENTS)) {
      return Optional.empty();
    }
    PackFiles files = pack.snapshot();
    String name = VectorsWriter.fileOf(files.json(Packs.MANIFEST));
    return pack.snapshot().texts().containsKey(name)
        ? Optional.of(files.json(name))
        : Optional.empty();
  }
}
