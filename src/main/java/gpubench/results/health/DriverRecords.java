package gpubench.results.health;

import org.jspecify.annotations.Nullable;

/**
 * What the driver has recorded about faults of a card's memory. A part is null if the driver does
 * not give it.
 */
public record DriverRecords(
    @Nullable Ecc ecc, @Nullable Repairs retiredPages, @Nullable Repairs remappedRows) {
  public static final DriverRecords NONE = new DriverRecords(null, null, null);

  /** The errors that ECC has found. The first two counts begin when the driver is loaded. */
  public record Ecc(long corrected, long uncorrected, @Nullable Long uncorrectedInItsLife) {}

  /**
   * The bad parts of the memory that the card has taken out of use.
   *
   * @param pending whether a bad part is waiting for the card's next reset
   * @param exhausted whether the card can make no more such repairs, or has failed to make one
   */
  public record Repairs(int count, boolean pending, boolean exhausted) {}
}
