package gpubench.child.worker;

import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HitTally;
import gpubench.child.kernel.Job;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tallies a found list's hits over jobs, for as long as their kernel and header stay the same. */
final class ShareCount {
  private List<Object> subject = List.of();
  private @Nullable HitTally tally;
  private long lastNonce;

  /** A client may send the same nonces again and again, so only those beyond all earlier count. */
  Optional<String> add(FoundList list, Job job, FoundList.Hits hits) {
    List<Object> now = List.of(list.kernel(), job.header());
    if (tally == null || !now.equals(subject)) {
      subject = now;
      tally = new HitTally(list.kernel().loaded);
    } else if (Long.compareUnsigned(job.firstNonce(), lastNonce) <= 0) {
      return FoundList.stray(job, hits);
    }
    lastNonce = job.firstNonce() + job.count() - 1;
    return tally.add(list, job, hits);
  }
}
