package gpubench.pack.recipe;

/** What makes a hash memory-hard. */
public enum Memory {
  /** All hashes read one dataset. */
  SHARED_DATASET,

  /** Each hash fills and reads memory of its own, in buffers that grow with the batch. */
  PER_HASH,

  NONE
}
