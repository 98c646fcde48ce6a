package gpubench.text;

/**
 * A unit for printing numbers of hashes. The code holds all rates and energies per million hashes,
 * and converts them only for people to read.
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

  /** Returns the largest unit in which the number comes to at least 1, or else single hashes. */
  public static HashUnit readable(double millions) {
    return millions >= 1 ? MHASH : millions >= LEAST_IN_MILLIONS ? KHASH : HASH;
  }

  /** Returns the unit for a rate whose pack is unknown: Mhash, unless the rate is below 0.001. */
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

  /** Formats a rate with its unit, as in "31.2 hash/s". */
  public String rate(double mhashPerS) {
    return number(mhashPerS) + " " + perSecond();
  }
}
