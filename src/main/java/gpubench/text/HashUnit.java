package gpubench.text;

/**
 * A unit in which hashes are counted. Rates and energies are held in millions, and converted only
 * for people.
 */
public enum HashUnit {
  HASH("hash", 1e6),
  KHASH("khash", 1e3),
  MHASH("Mhash", 1);

  private static final double LEAST_IN_MILLIONS = 0.001;

  private final String word;
  private final double inAMillion;

  HashUnit(String word, double inAMillion) {
    this.word = word;
    this.inAMillion = inAMillion;
  }

  /** Returns the unit in which that many millions come to at least 1, if any does. */
  public static HashUnit readable(double millions) {
    return millions >= 1 ? MHASH : millions >= LEAST_IN_MILLIONS ? KHASH : HASH;
  }

  /**
   * Returns the unit for a rate of an unknown pack, which is millions unless that would take four
   * decimals.
   */
  public static HashUnit ofAnyPack(double mhashPerS) {
    return mhashPerS > 0 && mhashPerS < LEAST_IN_MILLIONS ? HASH : MHASH;
  }

  public String word() {
    return word;
  }

  public String perSecond() {
    return word + "/s";
  }

  public double of(double millions) {
    return millions * inAMillion;
  }

  public String number(double millions) {
    return Text.rate(of(millions));
  }

  /** As "31.2 hash/s". */
  public String rate(double mhashPerS) {
    return number(mhashPerS) + " " + perSecond();
  }
}
