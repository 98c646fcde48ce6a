package gpubench.child.output.found;

import gpubench.child.kernel.Job;
import gpubench.stats.Chance;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Compares a list's hits with what their targets predict, as a mining pool does with shares.
 *
 * <p>It makes two tests. The number of hits must be within chance of the prediction. And for each n
 * up to 32, the listed nonces must have every remainder modulo n. The second test finds a kernel
 * that skips every n-th nonce far sooner than the first.
 */
final class HitTally {
  // With this many hits, a shortfall of 5% is caught 999 times in 1000.
  private static final double HITS_FOR_A_SMALL_SHORTFALL = 40_000;
  private static final int LONGEST_PERIOD = 32;
  // This allows for the error of treating a launch's hits as a Poisson count.
  private static final double SAFETY_FACTOR = 0.75;

  private final FoundList list;

  /** For each period, a bit for each remainder that a listed nonce has had. */
  private final long[] seenRemainders = new long[LONGEST_PERIOD + 1];

  /** For each period, a lower bound on the listed nonces that are expected with each remainder. */
  private final double[] expectedPerRemainder = new double[LONGEST_PERIOD + 1];

  private double nonces;
  private double hits;
  private double expected;
  private boolean anyCapped;

  HitTally(FoundList list) {
    this.list = list;
  }

  /** Adds a launch of new nonces, and describes any fault that the tally now shows. */
  Optional<String> add(Job job, FoundList.Hits found) {
    nonces += job.count();
    long cap = list.layout().mostSeen(job.count());
    boolean capped = cap < job.count();
    hits += (double) (capped ? Math.min(cap, found.count()) : found.count());
    expected += capped ? Chance.meanUpTo(cap, list.expectedHits(job)) : list.expectedHits(job);
    anyCapped |= capped;
    if (repeats() == 1) {
      addRemainders(job, found);
    }
    return FoundList.findStrayNonce(job, found).or(this::wrongCount).or(this::missingRemainder);
  }

  /** Whether the counts so far would have shown a kernel that skips 5% of its nonces in any way. */
  boolean rulesOutAnySkips() {
    return !anyCapped && expected / repeats() >= HITS_FOR_A_SMALL_SHORTFALL;
  }

  /** Whether the lists so far would have shown a kernel that skips every n-th nonce. */
  boolean rulesOutPeriodicSkips() {
    return IntStream.rangeClosed(2, LONGEST_PERIOD).allMatch(this::expectsEveryRemainder);
  }

  private void addRemainders(Job job, FoundList.Hits found) {
    double listedShare = list.layout().shareThatMeets(job.target()) * list.chanceOfRoom(job);
    // One nonce of a launch may have an entry that looks like an unused slot.
    int hidden = list.layout().empty() == null ? 0 : 1;
    for (int period = 2; period <= LONGEST_PERIOD; period++) {
      expectedPerRemainder[period] += listedShare * Math.max(0, job.count() / period - hidden);
      for (long nonce : found.nonces()) {
        seenRemainders[period] |= 1L << Long.remainderUnsigned(nonce, period);
      }
    }
  }

  private Optional<String> wrongCount() {
    if (Chance.explains(hits / repeats(), expected / repeats())) {
      return Optional.empty();
    }
    String cause = hits < expected ? "skips nonces" : "counts false ones";
    return Optional.of(
        String.format(
            "it counts %s hits where the target predicts %s, so it %s, or its hashes are not spread"
                + " evenly",
            Math.round(hits), Math.round(expected), cause));
  }

  private Optional<String> missingRemainder() {
    for (int period = 2; period <= LONGEST_PERIOD; period++) {
      int missing = Long.numberOfTrailingZeros(~seenRemainders[period]);
      if (missing < period && expectsEveryRemainder(period)) {
        return Optional.of(
            String.format(
                "no listed nonce has the remainder %s modulo %s, although at least %s were"
                    + " expected, so the kernel skips nonces",
                missing, period, Math.round(expectedPerRemainder[period])));
      }
    }
    return Optional.empty();
  }

  private boolean expectsEveryRemainder(int period) {
    return !Chance.explains(0, SAFETY_FACTOR * expectedPerRemainder[period]);
  }

  /**
   * Returns how often one nonce may have been hashed, since a pack with short nonces runs out of
   * new ones. A repeated nonce gives the same answer, so it is no new evidence.
   */
  private double repeats() {
    return Math.max(1, Math.ceil(Math.scalb(2 * nonces, -list.kernel().pack().spec().nonceBits())));
  }
}
