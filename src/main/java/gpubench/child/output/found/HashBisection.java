package gpubench.child.output.found;

import gpubench.child.kernel.Job;
import gpubench.pack.Pack;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Finds the leading bits of a hash that the kernel only compares, by bisecting the target. */
record HashBisection(FoundList list, String header) {
  private static final int MOST_TRIES = 4096;

  /** Returns the leading bits as hex. */
  String hashOf(long nonce) {
    Pack pack = list.kernel().pack();
    String orTheReference = pack.algorithm().isPresent() ? ", or --on reference" : "";
    if (list.layout().fixedTarget() != null) {
      throw new BadInputException(
          "the target of pack %s is fixed, so its hashes cannot be searched for. Use 'gate'%s.",
          pack.name(), orTheReference);
    }
    Job job = list.kernel().smallestJobAround(header, nonce);
    BigInteger hash = fromTheList(job, nonce);
    if (hash == null && list.layout().takesAnyTarget()) {
      hash = fromTheCounts(job, nonce);
    }
    if (hash == null) {
      throw new BadInputException(
          "the list of pack %s cannot show the hash of nonce %s, since too many others of its"
              + " launch are lower. Try another nonce%s.",
          pack.name(), Text.hex(nonce), orTheReference);
    }
    return list.hex(hash);
  }

  /** Finds the lowest target at which the nonce is listed. */
  private @Nullable BigInteger fromTheList(Job job, long nonce) {
    // A list that may have lost the nonce counts as having it, which leads on to lower targets.
    Predicate<BigInteger> mayBeAHit =
        target -> {
          if (!list.isSafe(job.withTarget(target))) {
            return true;
          }
          FoundList.Hits hits = list.run(job.withTarget(target));
          return !hits.complete() || hits.has(nonce);
        };
    Job found = job.withTarget(least(BigInteger.ZERO, list.layout().easiestTarget(), mayBeAHit));
    return list.isSafe(found) && list.run(found).has(nonce) ? found.target() : null;
  }

  /**
   * Finds the hash when the list overflows. Two launches that start one nonce apart differ in this
   * nonce and one other, so their counts differ at exactly the targets between those two hashes.
   */
  private @Nullable BigInteger fromTheCounts(Job aligned, long nonce) {
    int size = aligned.count();
    boolean upwards = Long.compareUnsigned(nonce, size) < 0;
    long first = upwards ? nonce : nonce - size + 1;
    ToLongFunction<BigInteger> lead =
        target ->
            list.run(new Job(header, first, size, target)).count()
                - list.run(new Job(header, upwards ? first + 1 : first - 1, size, target)).count();
    for (int tried = 1; tried < MOST_TRIES; tried++) {
      // The reversed bits of 1, 2, 3 and so on are a half, a quarter, three quarters and so on.
      double share =
          Math.scalb((double) Integer.toUnsignedLong(Integer.reverse(tried)), -Integer.SIZE);
      BigInteger between = list.targetFor(share);
      long ahead = lead.applyAsLong(between);
      if (ahead != 0) {
        BigInteger easiest = list.layout().easiestTarget();
        BigInteger hash =
            ahead > 0
                ? least(BigInteger.ZERO, between, target -> lead.applyAsLong(target) > 0)
                : least(between, easiest, target -> lead.applyAsLong(target) == 0);
        // A kernel that needs whole warps hashes differently in a launch that is not aligned. So
        // the aligned launch must have this hash too.
        Job job = aligned.withTarget(hash);
        boolean confirmed =
            hash.signum() > 0 && list.run(job).count() > list.runWithTargetMoved(job, -1).count();
        return confirmed ? hash : null;
      }
    }
    return null;
  }

  /** Returns the least number of the range that passes, or else the range's last number. */
  private static BigInteger least(BigInteger from, BigInteger to, Predicate<BigInteger> passes) {
    BigInteger low = from;
    BigInteger high = to;
    while (low.compareTo(high) < 0) {
      BigInteger middle = low.add(high).shiftRight(1);
      if (passes.test(middle)) {
        high = middle;
      } else {
        low = middle.add(BigInteger.ONE);
      }
    }
    return low;
  }
}
