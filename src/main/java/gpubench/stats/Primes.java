package gpubench.stats;

import java.math.BigInteger;
import java.util.stream.LongStream;

/** Tables of a prime size keep a modulo from falling into short cycles. */
public final class Primes {
  private static final int CERTAINTY = 100;

  private Primes() {}

  public static long largestUpTo(long limit) {
    return LongStream.iterate(limit, candidate -> candidate - 1)
        .filter(candidate -> BigInteger.valueOf(candidate).isProbablePrime(CERTAINTY))
        .findFirst()
        .orElseThrow();
  }
}
