package gpubench.stats;

/** Probabilities for checks that count random events, such as hashes below a target. */
public final class Chance {
  // A step that tests hundreds of times then has a false alarm less than once in a million.
  private static final double FALSE_ALARM = 1e-9;
  private static final double MISS = 0.05;

  private Chance() {}

  /**
   * Whether {@code count} independent events are plausible where {@code expected} were expected.
   * The test is Chernoff's bound, which holds for binomial and Poisson counts of any size.
   */
  public static boolean explains(double count, double expected) {
    double exponent = expected - count + (count == 0 ? 0 : count * Math.log(count / expected));
    return exponent < -Math.log(FALSE_ALARM);
  }

  /** Returns the share of wrong items that this many random checks detect with 95% probability. */
  public static double errorBound(long checks) {
    return -Math.expm1(Math.log(MISS) / checks);
  }

  /** Returns the mean of a Poisson count that is capped at {@code cap}. */
  public static double meanUpTo(long cap, double expected) {
    double shortfall = 0;
    double logChance = -expected;
    for (long count = 0; count < cap; count++) {
      shortfall += (double) (cap - count) * Math.exp(logChance);
      logChance += Math.log(expected / (double) (count + 1));
    }
    // Rounding would swamp a mean near 0.
    return expected < 1e-6 ? expected : (double) cap - shortfall;
  }
}
