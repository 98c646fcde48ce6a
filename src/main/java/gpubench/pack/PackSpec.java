package gpubench.pack;

import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pack's files say. {@code algorithm} is the hash that its kernels must compute, where a
 * built-in family has it. A {@code datasetMib} of 0 means no dataset, and a {@code maxDatasetMib}
 * of 0 that its size cannot change. {@code commands} are the programs of its own that it may run,
 * by their purpose.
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

  /** The purpose of the command that writes a program's source. */
  public static final String GENERATOR = "generator";

  /** The purpose of the command that computes the hash. */
  public static final String REFERENCE = "reference";

  /** The parameter that holds the number of a generated program. */
  public static final String PROGRAM = "program";

  /** The source that holds one kernel, in one shape and for one dataset size. */
  public interface Sources {
    Source of(String title, Role role, Invocation kernel, Shape shape, int datasetMib);
  }
}
