package gpubench.pack.recipe;

/** Something that a pack's kernels promise, and that spares the host a check or some work. */
public enum Guarantee {
  /** The kernels take the recipe's arguments, so their parameters need not be inspected. */
  KNOWN_ARGUMENTS,

  /** The kernels hash exactly {@code count} nonces, which may be any whole warps or none. */
  STOPS_AT_COUNT,

  /** The set-up kernels write every word of their buffers, and leave nothing in local memory. */
  CLEAN_SETUP,

  /**
   * The dataset is one buffer that depends only on the algorithm's {@code datasetKey} and its size.
   * It can be rebuilt by itself, and can serve other programs.
   */
  SEPARATE_DATASET,

  /** A smaller dataset is a prefix of a larger one, so one build serves all smaller sizes. */
  PREFIX_DATASET
}
