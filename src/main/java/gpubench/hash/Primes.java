package gpubench.hash;

import java.util.stream.LongStream;

/** Tables of a prime size keep a modulo from falling into short cycles. */
public final class Primes {
  private Primes() {}

  public static long largestUpTo(long limit) {
    return LongStream.iterate(limit, candidate -> candidate - 1)
        .filter(Primes::isPrime)
        .findFirst()
        .orElseThrow();
  }

  private static boolean isPrime(long number) {
    for (long divisor = 2; divisor * divisor <= number; divisor++) {
      if (number % divisor == 0) {
        return false;
      }
    }
    return true;
  }
}
