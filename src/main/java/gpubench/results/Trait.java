package gpubench.results;

/** A fact that sets unlike hashes side by side, as a column of a study's table. */
public enum Trait {
  BYTES_PER_HASH("bytes read and written for a hash"),
  GB_PER_S("GB/s"),
  CEILING_FRACTION("of ceiling"),
  WATTS("watts"),
  JOULES_PER_HASH("joules for a hash"),
  COST_PER_HASH("money for a hash"),
  INLINE_RATIO("shortcut / honest"),
  DATASET_SECONDS("dataset build, s"),
  VERIFY_MS("verify on a core, ms"),
  REFERENCE("verified by");

  public final String heading;

  /** {@code plain} is for programs, and is empty where the figure rests on a marked rate. */
  public record Value(String shown, String plain) {}

  Trait(String heading) {
    this.heading = heading;
  }
}
