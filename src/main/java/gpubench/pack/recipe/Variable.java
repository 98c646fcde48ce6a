package gpubench.pack.recipe;

import java.util.Locale;
import java.util.Set;

/** What the host knows at a launch. In an expression each goes by its name in lower case. */
public enum Variable {
  HEADER,
  NONCE,
  COUNT,
  TARGET,
  /** The first item of a set-up kernel's slice. */
  FIRST,
  /** How many times a repeated kernel has been launched for this batch. */
  LOOP,
  /** The first of the steps that one launch of a long kernel takes. */
  FIRST_STEP,
  /** The step before which that launch stops. */
  END_STEP,
  /** Where a round's first digest goes among its batch's. */
  FIRST_PLACE,
  DATASET_MIB,
  DATASET_BYTES,
  /** The millionths of the dataset that the partial kernel is given. */
  STORED_PPM,
  /** The size of the reference's cache. */
  CACHE_BYTES,
  /** Each part of a split buffer holds 2 to this power of 64-byte items. */
  PART_SHIFT,
  GROUP_SIZE,
  NONCES_PER_THREAD;

  public String identifier() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static boolean anyIsTheDatasetSize(Set<Variable> variables) {
    return variables.contains(DATASET_MIB) || variables.contains(DATASET_BYTES);
  }
}
