package gpubench.kernel;

import gpubench.stats.Chance;
import java.util.Optional;

/** Holds a found list's counts against what their targets predict, as a pool does with shares. */
public final class HitTally {
  private final double allNonces;
  private double nonces;
  private double hits;
  private double due;

  public HitTally(LoadedPack loaded) {
    allNonces = Math.scalb(1.0, loaded.pack().design().nonceBits());
  }

  /** Adds a launch of nonces that no earlier one had, unless the pack has run out of them. */
  public Optional<String> add(FoundList list, Job job, FoundList.Hits found) {
    nonces += job.count();
    long seen = list.layout().mostSeen(job.count());
    double all = job.count() * list.layout().shareThatMeets(job.target());
    boolean capped = seen < job.count();
    hits += (double) (capped ? Math.min(seen, found.count()) : found.count());
    due += capped ? Chance.meanUpTo(seen, all) : all;
    // A nonce that is hashed again gives the same answer, and is no new evidence.
    double repeats = Math.ceil(2 * nonces / allNonces);
    return FoundList.stray(job, found)
        .or(
            () ->
                Optional.of(
                        String.format(
                            "it counts %s hits where the target predicts %s, so it %s, or its"
                                + " hashes are not spread evenly",
                            Math.round(hits),
                            Math.round(due),
                            hits < due ? "skips nonces" : "counts false ones"))
                    .filter(_ -> !Chance.explains(hits / repeats, due / repeats)));
  }
}
