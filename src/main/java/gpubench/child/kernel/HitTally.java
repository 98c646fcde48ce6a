package gpubench.child.kernel;

import gpubench.stats.Chance;
import java.util.Optional;

/** Holds a found list's counts against what their targets predict, as a pool does with shares. */
public final class HitTally {
  // Of so many hits, a shortfall of 5% is caught 999 times in 1000.
  private static final double HITS_FOR_A_SMALL_SHORTFALL = 40_000;

  private final HitResidues residues = new HitResidues();
  private final double allNonces;
  private double nonces;
  private double hits;
  private double due;
  private boolean anyCapped;

  public HitTally(LoadedPack loaded) {
    allNonces = Math.scalb(1.0, loaded.pack().spec().nonceBits());
  }

  /** Adds a launch of nonces that no earlier one had, unless the pack has run out of them. */
  public Optional<String> add(FoundList list, Job job, FoundList.Hits found) {
    nonces += job.count();
    long seen = list.layout().mostSeen(job.count());
    double all = job.count() * list.layout().shareThatMeets(job.target());
    boolean capped = seen < job.count();
    hits += (double) (capped ? Math.min(seen, found.count()) : found.count());
    due += capped ? Chance.meanUpTo(seen, all) : all;
    anyCapped |= capped;
    // A nonce that is hashed again gives the same answer, and is no new evidence.
    if (repeats() == 1) {
      residues.add(list, job, found);
    }
    return FoundList.stray(job, found).or(this::wrongCount).or(residues::fault);
  }

  /** Whether the counts so far would have shown a kernel that skips 5% of its nonces in any way. */
  public boolean rulesOutAnySkips() {
    return !anyCapped && due / repeats() >= HITS_FOR_A_SMALL_SHORTFALL;
  }

  /**
   * Whether the lists so far would have shown a kernel that skips every n-th nonce, up to n = 32.
   */
  public boolean rulesOutPeriodicSkips() {
    return residues.isConclusive();
  }

  private Optional<String> wrongCount() {
    if (Chance.explains(hits / repeats(), due / repeats())) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "it counts %s hits where the target predicts %s, so it %s, or its hashes are not spread"
                + " evenly",
            Math.round(hits), Math.round(due), hits < due ? "skips nonces" : "counts false ones"));
  }

  private double repeats() {
    return Math.max(1, Math.ceil(2 * nonces / allNonces));
  }
}
