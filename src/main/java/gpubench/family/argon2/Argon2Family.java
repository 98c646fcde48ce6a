package gpubench.family.argon2;

import static gpubench.family.argon2.Argon2.LEAST_KIB_PER_LANE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.pack.ParameterClash;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.OwnMemoryAlgorithm;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.List;

/** The password hash. Its defaults are RFC 9106's second recommendation. */
public final class Argon2Family extends BuiltInFamily {
  private static final int MOST_LANES = (1 << 24) - 1;

  @Override
  public String name() {
    return "argon2";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        new Parameter("--variant", "V", "id, d or i (id)"),
        new Parameter("--memory-kib", "N", "the memory of one hash (65536)"),
        new Parameter("--passes", "N", "the passes over it (3)"),
        new Parameter("--lanes", "N", "its lanes (4)"));
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("argon2", "common");
  }

  @Override
  protected BuiltInAlgorithm algorithm(Field parameters) {
    int lanes =
        parameters
            .allowing("variant", "memory_kib", "passes", "lanes")
            .get("lanes")
            .integer(1, MOST_LANES);
    int memoryKib = parameters.get("memory_kib").integer(LEAST_KIB_PER_LANE, Integer.MAX_VALUE);
    if (memoryKib < LEAST_KIB_PER_LANE * lanes) {
      throw new ParameterClash(
          parameters,
          ParameterClash.Side.atMost("lanes", lanes, memoryKib / LEAST_KIB_PER_LANE),
          ParameterClash.Side.atLeast("memory_kib", memoryKib, LEAST_KIB_PER_LANE * lanes),
          "Argon2 needs " + LEAST_KIB_PER_LANE + " KiB for each lane");
    }
    return new Argon2(
        parameters.get("variant").constant(Argon2.Type.class),
        memoryKib,
        parameters.get("passes").integer(1, OwnMemoryAlgorithm.MOST_PASSES),
        lanes);
  }

  @Override
  protected ObjectNode chosen(Choices choices) {
    return Json.object()
        .put(
            "variant",
            Text.word(
                choices
                    .get("--variant")
                    .map(word -> word.constant(Argon2.Type.class))
                    .orElse(Argon2.Type.ID)))
        .put(
            "memory_kib",
            choices.integer("--memory-kib", LEAST_KIB_PER_LANE, Integer.MAX_VALUE, 65536))
        .put("passes", choices.integer("--passes", 1, OwnMemoryAlgorithm.MOST_PASSES, 3))
        .put("lanes", choices.integer("--lanes", 1, MOST_LANES, 4));
  }
}
