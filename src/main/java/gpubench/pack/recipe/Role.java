package gpubench.pack.recipe;

import com.fasterxml.jackson.annotation.JsonValue;

/** The job of one of a pack's programs: to fill its tables, or to compute its hash in some way. */
public record Role(@JsonValue String name) implements Comparable<Role> {
  public static final Role FILL = new Role("fill");

  /** Reads the stored dataset, as a miner does. */
  public static final Role HONEST = new Role("honest");

  /** Stores no dataset, and recomputes each item that it needs. */
  public static final Role INLINE = new Role("inline");

  /** Reads a stored part of the dataset, and recomputes the rest. */
  public static final Role PARTIAL = new Role("partial");

  @Override
  public int compareTo(Role other) {
    return name.compareTo(other.name);
  }

  @Override
  public String toString() {
    return name;
  }
}
