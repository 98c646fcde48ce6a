package gpubench.family.scrypt;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Choices;
import gpubench.pack.Field;
import gpubench.pack.ParameterClash;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.OwnMemoryAlgorithm;
import gpubench.text.Json;
import java.util.List;

/** The password hash, by default at the cost that its paper suggests for a login. */
public final class ScryptFamily extends BuiltInFamily {
  // The CPU reference holds all p blocks in one array, and counts its bits in an int.
  private static final int MOST_R_TIMES_P = 1 << 20;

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
    int n = field.integer(2, Scrypt.MOST_N);
    field.require(Integer.bitCount(n) == 1, powerOfTwoNear(n));
    int p = parameters.get("p").integer(1, OwnMemoryAlgorithm.MOST_PASSES);
    if (n > Scrypt.mostN(r)) {
      throw new ParameterClash(
          parameters,
          ParameterClash.Side.atMost("n", n, Scrypt.mostN(r)),
          ParameterClash.Side.atLeast("r", r, 2),
          "RFC 7914 needs n below 2^(16 r)");
    }
    if (p > MOST_R_TIMES_P / r) {
      throw new ParameterClash(
          parameters,
          ParameterClash.Side.atMost("p", p, MOST_R_TIMES_P / r),
          ParameterClash.Side.atMost("r", r, MOST_R_TIMES_P / p),
          "r times p can be at most " + MOST_R_TIMES_P);
    }
    return new Scrypt(n, r, p);
  }

  @Override
  protected ObjectNode chosen(Choices choices) {
    int n = choices.integer("--n", 2, Scrypt.MOST_N, 16384);
    if (Integer.bitCount(n) != 1) {
      throw choices.get("--n").orElseThrow().invalid(powerOfTwoNear(n));
    }
    return Json.object()
        .put("n", n)
        .put("r", choices.integer("--r", 1, MOST_R_TIMES_P, 8))
        .put("p", choices.integer("--p", 1, OwnMemoryAlgorithm.MOST_PASSES, 1));
  }

  private static String powerOfTwoNear(int n) {
    return "a power of two, such as " + Integer.highestOneBit(n);
  }
}
