package gpubench.pack.recipe;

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

  /** How its family's own kernels are driven. */
  Recipe recipe();

  /** The kernel files that depend on the parameters, by name. */
  Map<String, String> generatedSource();

  /** How many programs there are over its dataset: 1 where the family has no generator. */
  default int programs() {
    return 1;
  }

  /** The manifest's parameters that change for a later one of those programs. */
  default Map<String, Object> programAfter(int places) {
    return Map.of();
  }
}
