package gpubench.serve;

import gpubench.child.task.NonceRange;
import gpubench.pack.Pack;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.Optional;

/** Reads a job's fields for one pack. */
final class JobRange {
  private JobRange() {}

  /** Returns empty for a count of 0. */
  static Optional<NonceRange> of(Command.Job job, Pack pack) {
    int bits = pack.spec().nonceBits();
    String header = Text.hexBytes(job.header(), pack.vectors().headerBytes(), "the header");
    BigInteger target = hex(job.target(), Byte.SIZE * pack.hashBytes(), "the target");
    BigInteger first = hex(job.firstNonce(), bits, "the first nonce");
    BigInteger left = BigInteger.ONE.shiftLeft(bits).subtract(first);
    if (!job.count().matches("\\d{1,40}")) {
      throw Text.invalid("the count", job.count(), "a whole number in decimal");
    }
    BigInteger count = new BigInteger(job.count());
    if (count.compareTo(left) > 0) {
      throw Text.invalid(
          "the count",
          job.count(),
          "at most " + left + ", where the nonces end at 2^" + bits + " - 1");
    }
    String digits = target.toString(16);
    return Optional.of(
            new NonceRange(
                header,
                "0".repeat(2 * pack.hashBytes() - digits.length()) + digits,
                first.longValue(),
                first.add(count).longValue() - 1))
        .filter(_ -> count.signum() > 0);
  }

  private static BigInteger hex(String text, int bits, String origin) {
    return Optional.of(text.replaceFirst("^0[xX]", ""))
        .filter(digits -> digits.matches("\\p{XDigit}+"))
        .map(digits -> new BigInteger(digits, 16))
        .filter(number -> number.bitLength() <= bits)
        .orElseThrow(
            () -> Text.invalid(origin, text, "a hex number of at most " + bits / 4 + " digits"));
  }
}
