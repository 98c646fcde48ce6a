package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.RangeSearch;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Hit;
import gpubench.child.task.NonceRange.Page;
import gpubench.system.error.BadInputException;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches a range with a found list, and takes the hashes of the hits from the CPU reference. */
final class ListSearch implements RangeSearch {
  private static final double LEAST_HITS_PER_LAUNCH = 4;

  /** Tallies the hits of one kernel's searches, for as long as their header stays the same. */
  static final class JobTally {
    private final FoundList list;
    private @Nullable HitTally tally;
    private String header = "";
    private long lastNonce;

    JobTally(FoundList list) {
      this.list = list;
    }

    /** A client may repeat nonces, so only those beyond all earlier ones count. */
    private Optional<String> add(Job job, FoundList.Hits hits) {
      if (tally == null || !job.header().equals(header)) {
        header = job.header();
        tally = new HitTally(list);
      } else if (Long.compareUnsigned(job.firstNonce(), lastNonce) <= 0) {
        return FoundList.findStrayNonce(job, hits);
      }
      lastNonce = job.firstNonce() + job.count() - 1;
      return tally.add(job, hits);
    }
  }

  private final KernelOutput output;
  private final FoundList list;
  private final HashKernel kernel;
  private final NonceRange range;
  private final JobTally tally;

  ListSearch(KernelOutput output, FoundList list, NonceRange range, JobTally tally) {
    this.output = output;
    this.list = list;
    this.range = range;
    this.tally = tally;
    kernel = list.kernel();
  }

  @Override
  public Page nextPage() {
    int batch = kernel.batchSize(list.sizeMib());
    // A hard target gives too few hits to tell whether the kernel works, so it gets an easier one.
    double leastHits =
        Math.min(LEAST_HITS_PER_LAUNCH, (double) list.capacity(batch) / SAFETY_FACTOR);
    BigInteger hardest = list.targetFor(leastHits / batch).subtract(BigInteger.ONE);
    BigInteger target = list.layout().target(range.target()).max(hardest);
    int group = kernel.wholeGroups(1);
    double fitsTheList =
        list.capacity(batch) / list.layout().shareThatMeets(target) / SAFETY_FACTOR;
    int size = (int) Math.max(group, Math.min(batch, fitsTheList));
    // A target of all ones rules no nonce out, and would overflow a manifest's "target + 1".
    while (target.compareTo(list.layout().easiestTarget()) <= 0) {
      Slice slice = Slice.of(kernel, range, size);
      Job job = slice.job().withTarget(target);
      FoundList.Hits listed = list.run(job);
      output.failOn(tally.add(job, listed));
      if (listed.complete()) {
        return page(slice, listed.nonces().stream(), target);
      }
      if (size == group) {
        break;
      }
      size = Math.max(group, size / 2);
    }
    // Even the smallest launch has more hits than the list holds, so the reference hashes it all.
    Slice slice = Slice.of(kernel, range, group);
    return page(slice, LongStream.range(0, slice.count()).mapToObj(i -> slice.first() + i), null);
  }

  /** Hashes the candidates on the CPU. If the kernel listed them, each must meet its target. */
  private Page page(Slice slice, Stream<Long> candidates, @Nullable BigInteger kernelsTarget) {
    List<Long> nonces = candidates.filter(slice::contains).sorted(Long::compareUnsigned).toList();
    Optional<List<String>> answers = kernel.referenceHashes(range.header(), nonces, list.sizeMib());
    if (answers.isEmpty()) {
      String why = kernel.loaded.whyNoReference().orElseThrow();
      throw new BadInputException("a found list needs its reference to be served, but " + why);
    }
    List<String> hashes =
        answers.get().stream().map(hash -> hash.substring(0, range.target().length())).toList();
    if (kernelsTarget != null) {
      output.failOn(list.findFalseHit(kernelsTarget, nonces, hashes));
    }
    List<Hit> hits =
        IntStream.range(0, nonces.size())
            .mapToObj(i -> new Hit(nonces.get(i), hashes.get(i)))
            .filter(hit -> hit.meets(range.target()))
            .toList();
    return new Page(hits, slice.last(), 0);
  }
}
