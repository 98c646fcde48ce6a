package gpubench.pack;

import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What the user asked of 'pack new'.
 *
 * @param options the values of the family's parameters and of --header, by flag
 */
public record NewPackRequest(String name, Map<String, String> options, Consumer<String> warnings) {
  private static final String HEADER = "--header";

  /** Returns the values for a family's parameters, and refuses the options of other families. */
  public ParameterValues valuesFor(Family family) {
    List<String> allowed = new ArrayList<>();
    Map<String, Setting> byName = new HashMap<>();
    for (Parameter<?> parameter : family.parameters()) {
      String flag = parameter.flag();
      allowed.add(flag);
      if (options.containsKey(flag)) {
        byName.put(parameter.name(), new Setting(flag, options.get(flag)));
      }
    }
    allowed.add(HEADER);
    for (String flag : options.keySet()) {
      if (!allowed.contains(flag)) {
        throw new BadInputException(
            "%s has no meaning for --family %s, which takes %s. Remove it, or choose another"
                + " family.",
            flag, family.name(), String.join(", ", allowed));
      }
    }
    Field none = new Field("the new pack", "parameters", Json.object());
    return new ParameterValues(none, byName, name, warnings, Json.object());
  }

  /** Returns the header that the new pack's vectors hash, in hex. */
  public String header(Family family, int bytes) {
    String given = options.get(HEADER);
    return given == null
        ? Vectors.headerFrom(family.name() + " vectors " + name, bytes)
        : Text.hexBytes(given, bytes, HEADER);
  }
}
