package gpubench.pack.recipe;

import gpubench.text.HashUnit;

/**
 * Where the memory lies that makes a hash memory-hard, and so what a pack's <em>size</em> measures.
 * The size is the number of MiB that {@code --dataset-mib} sets and that a sweep varies.
 */
public enum MemoryKind {
  /** All hashes read one dataset, as in Ethash. The size is that of the dataset. */
  SHARED_DATASET,
  /** Each hash fills its own memory, as in Argon2. The size is the memory of one hash. */
  PER_HASH,
  /** The pack has no size. Its kernels may still use buffers, which gpubench cannot resize. */
  UNSIZED;

  /** Returns the unit in which tables and charts show the rates of such a hash. */
  public HashUnit rateUnit() {
    return this == PER_HASH ? HashUnit.HASH : HashUnit.MHASH;
  }
}
