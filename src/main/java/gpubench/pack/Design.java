package gpubench.pack;

import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Recipe;
import gpubench.recipe.Role;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pack's files say. {@code algorithm} is the hash that its kernels must compute, where a
 * built-in family has it. A {@code datasetMib} of 0 means no dataset, and a {@code maxDatasetMib}
 * of 0 that its size cannot change.
 */
public record Design(
    String summary,
    @Nullable Algorithm algorithm,
    int datasetMib,
    int maxDatasetMib,
    int nonceBits,
    Algorithm.@Nullable Reads reads,
    Vectors vectors,
    List<Shape> shapes,
    Map<Lane.Name, Recipe> recipes,
    Sources sources) {
  /** The source of one program in one shape. */
  public interface Sources {
    Source of(String title, Role role, Shape shape);
  }
}
