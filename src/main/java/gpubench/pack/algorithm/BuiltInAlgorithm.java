package gpubench.pack.algorithm;

import gpubench.pack.recipe.Recipe;
import java.util.Map;

/** An algorithm of a built-in family, which has kernels of gpubench's own. */
public interface BuiltInAlgorithm extends Algorithm {
  Reads reads();

  /**
   * Returns the traffic at that size, for the family's kernel built with those macros. The size and
   * the macros matter only to a hash with memory of its own.
   */
  default Reads reads(int mib, Map<String, Integer> macros) {
    return reads();
  }

  /** Returns how many hashes each of a new pack's three warps of vectors has. */
  default int vectorsPerWarp() {
    return Reference.WARP;
  }

  /** Returns how its family's own kernels are driven. */
  Recipe recipe();

  /** Returns the kernel files that depend on the parameters, by name. */
  default Map<String, String> generatedSource() {
    return Map.of();
  }

  /** Returns how many programs share its dataset, which is 1 if the family has no generator. */
  default int programs() {
    return 1;
  }

  /** Returns the manifest's parameters that differ for the program that many places later. */
  default Map<String, String> programAfter(int places) {
    return Map.of();
  }
}
