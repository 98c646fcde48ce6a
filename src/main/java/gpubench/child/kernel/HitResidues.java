package gpubench.child.kernel;

import gpubench.stats.Chance;
import java.util.Optional;

/**
 * Finds a kernel that skips every n-th nonce, for n up to 32. Its list then never has a nonce with
 * one of the remainders modulo n, which shows far sooner than the shortfall in the number of hits.
 */
final class HitResidues {
  private static final int LONGEST_PERIOD = 32;
  // Leaves room for the error of taking a launch's hits as a Poisson count.
  private static final double SAFETY_FACTOR = 0.75;

  /** By period: a bit for each remainder that a listed nonce has had. */
  private final long[] seen = new long[LONGEST_PERIOD + 1];

  /** By period: a lower bound on the listed nonces that are expected with each remainder. */
  private final double[] due = new double[LONGEST_PERIOD + 1];

  void add(FoundList list, Job job, FoundList.Hits found) {
    double listedShare = list.layout().shareThatMeets(job.target()) * list.chanceOfRoom(job);
    // One nonce of a launch may have an entry that looks like an unused slot.
    int hidden = list.layout().empty() == null ? 0 : 1;
    for (int period = 2; period <= LONGEST_PERIOD; period++) {
      due[period] += listedShare * Math.max(0, job.count() / period - hidden);
      for (long nonce : found.nonces()) {
        seen[period] |= 1L << Long.remainderUnsigned(nonce, period);
      }
    }
  }

  /** Whether enough hits were due for {@link #fault} to see a skip of any period. */
  boolean isConclusive() {
    for (int period = 2; period <= LONGEST_PERIOD; period++) {
      if (!isConclusive(period)) {
        return false;
      }
    }
    return true;
  }

  Optional<String> fault() {
    for (int period = 2; period <= LONGEST_PERIOD; period++) {
      int missing = Long.numberOfTrailingZeros(~seen[period]);
      if (missing < period && isConclusive(period)) {
        return Optional.of(
            String.format(
                "no listed nonce has the remainder %s modulo %s, although at least %s were"
                    + " expected, so the kernel skips nonces",
                missing, period, Math.round(due[period])));
      }
    }
    return Optional.empty();
  }

  private boolean isConclusive(int period) {
    return !Chance.explains(0, SAFETY_FACTOR * due[period]);
  }
}
