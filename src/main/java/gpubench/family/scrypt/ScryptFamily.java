package gpubench.family.scrypt;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.recipe.BuiltInAlgorithm;
import gpubench.recipe.OwnMemoryAlgorithm;
import gpubench.text.Json;
import java.util.List;

/** The password hash, by default at the cost that its paper suggests for a login. */
public final class ScryptFamily extends BuiltInFamily {
  // The CPU reference holds all p blocks in one array, and counts its bits in an int.
  private static final int MOST_R_TIMES_P = 1 << 20;

  private static final String POWER_OF_TWO = "a power of two";

  @Override
  public String name() {
    return "scrypt";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        new Parameter("--n", "N", "the blocks of one hash, a power of two (16384)"),
        new Parameter("--r", "N", "the size of a block, in 128 bytes (8)"),
        new Parameter("--p", "N", "the times that a hash fills and reads them (1)"));
  }

  @Override
  protected List<String> kernelFolders() {
    return List.of("scrypt", "common");
  }

  @Override
  protected BuiltInAlgorithm algorithm(Field parameters) {
    int r = parameters.allowing("n", "r", "p").get("r").integer(1, MOST_R_TIMES_P);
    Field field = parameters.get("n");
    int n = field.integer(2, Scrypt.mostN(r));
    field.require(Integer.bitCount(n) == 1, POWER_OF_TWO);
    return new Scrypt(n, r, parameters.get("p").integer(1, mostP(r)));
  }

  @Override
  protected ObjectNode chosen(Choices choices) {
    int r = choices.integer("--r", 1, MOST_R_TIMES_P, 8);
    int n = choices.integer("--n", 2, Scrypt.mostN(r), 16384);
    if (Integer.bitCount(n) != 1) {
      throw choices.get("--n").orElseThrow().invalid(POWER_OF_TWO);
    }
    return Json.object().put("n", n).put("r", r).put("p", choices.integer("--p", 1, mostP(r), 1));
  }

  private static int mostP(int r) {
    return Math.min(OwnMemoryAlgorithm.MOST_PASSES, MOST_R_TIMES_P / r);
  }
}
