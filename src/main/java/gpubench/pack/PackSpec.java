package gpubench.pack;

import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pack's files say, in the same form for every family.
 *
 * @param algorithm the hash that the kernels must compute, if the pack has a CPU reference
 * @param datasetMib the pack's own size, or 0 if it has no dataset
 * @param maxDatasetMib the largest size that it can run, or 0 if its size cannot change
 * @param reads the memory traffic of one hash, if that is known
 * @param commands the user's programs that it may run, by {@link #GENERATOR} and {@link #REFERENCE}
 */
public record PackSpec(
    String summary,
    @Nullable Algorithm algorithm,
    int datasetMib,
    int maxDatasetMib,
    int nonceBits,
    Algorithm.@Nullable Reads reads,
    Vectors vectors,
    List<Shape> shapes,
    Map<Lane.Name, Recipe> recipes,
    Sources sources,
    Map<String, List<String>> commands) {

  /** The manifest's field for the command that writes a program's source. */
  public static final String GENERATOR = "generator";

  /** The manifest's field for the CPU reference, which may be a command. */
  public static final String REFERENCE = "reference";

  /** The parameter that holds the number of a generated program. */
  public static final String PROGRAM = "program";

  /** Gives the source that holds one kernel, in one shape and for one dataset size. */
  public interface Sources {
    Source of(String title, Role role, Invocation kernel, Shape shape, int datasetMib);
  }
}
