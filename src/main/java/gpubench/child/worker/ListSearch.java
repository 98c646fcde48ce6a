package gpubench.child.worker;

import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.task.NonceRange;
import gpubench.child.timing.TimedLaunches;
import gpubench.pack.Pack;
import gpubench.pack.recipe.ResultLayout;
import gpubench.system.error.BadInputException;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Searches with a kernel's found list, and takes the listed nonces' hashes from the reference. */
final class ListSearch implements Search {
  private static final int ROOM_FOR_LUCK = 4;
  private static final double LEAST_HITS_PER_LAUNCH = 4;

  private final FoundList list;
  private final ShareCount shares;
  private final NonceRange range;
  private final BigInteger leadingTarget;
  private final int batch;

  ListSearch(
      HashKernel kernel,
      ResultLayout.Found layout,
      NonceRange range,
      int batch,
      ShareCount shares) {
    Pack pack = kernel.loaded.pack();
    this.range = range;
    this.batch = batch;
    list = new FoundList(kernel, layout, pack.datasetMib());
    this.shares = shares;
    // A hard target finds too little to tell whether the kernel works, so an easier one stands in.
    double hits = Math.min(LEAST_HITS_PER_LAUNCH, (double) list.capacity(batch) / ROOM_FOR_LUCK);
    leadingTarget =
        layout.target(range.target()).max(list.targetFor(hits / batch).subtract(BigInteger.ONE));
  }

  @Override
  public NonceRange.Page nextPage() {
    BigInteger allHashes = BigInteger.ONE.shiftLeft(Byte.SIZE * list.layout().hashBytes());
    int group = list.kernel().wholeGroups(1);
    int size =
        allHashes
            .multiply(BigInteger.valueOf(list.capacity(batch)))
            .divide(leadingTarget.add(BigInteger.ONE).multiply(BigInteger.valueOf(ROOM_FOR_LUCK)))
            .min(BigInteger.valueOf(batch))
            .max(BigInteger.valueOf(group))
            .intValue();
    // All ones would overflow a manifest's "target + 1", and rule no nonce out.
    for (; leadingTarget.bitCount() < allHashes.bitLength() - 1; size = Math.max(group, size / 2)) {
      Slice slice = Slice.of(list.kernel(), range, size);
      Job job = slice.job().withTarget(leadingTarget);
      FoundList.Hits listed = list.run(job);
      shares.add(list, job, listed).ifPresent(this::refuse);
      if (listed.complete()) {
        List<NonceRange.Hit> candidates = recomputed(slice, listed.nonces().stream());
        list.firstAbove(
                leadingTarget,
                candidates.stream().map(NonceRange.Hit::nonce).toList(),
                candidates.stream().map(NonceRange.Hit::hash).toList())
            .ifPresent(this::refuse);
        return page(slice, candidates);
      }
      if (size == group) {
        break;
      }
    }
    // The kernel cannot launch fewer nonces, and its list cannot hold their hits.
    Slice slice = Slice.of(list.kernel(), range, group);
    return page(
        slice,
        recomputed(
            slice, LongStream.range(0, slice.job().count()).mapToObj(i -> slice.first() + i)));
  }

  @Override
  public boolean isExhausted() {
    return true;
  }

  @Override
  public Optional<NonceRange.Hit> sample(NonceRange.Page page) {
    return Optional.empty();
  }

  private List<NonceRange.Hit> recomputed(Slice slice, Stream<Long> candidates) {
    List<Long> nonces = candidates.filter(slice::wants).sorted(Long::compareUnsigned).toList();
    List<String> hashes =
        list.kernel()
            .loaded
            .withReference(
                reference -> reference.hashesOf(range.header(), nonces, list.datasetMib()))
            .orElseThrow(
                () ->
                    new BadInputException(
                        "a found list needs its reference to be served, but "
                            + list.kernel().loaded.whyNoReference().orElseThrow()));
    return IntStream.range(0, nonces.size())
        .mapToObj(
            i ->
                new NonceRange.Hit(
                    nonces.get(i), hashes.get(i).substring(0, range.target().length())))
        .toList();
  }

  private NonceRange.Page page(Slice slice, List<NonceRange.Hit> candidates) {
    return new NonceRange.Page(
        candidates.stream().filter(hit -> Search.meets(hit.hash(), range.target())).toList(),
        slice.last(),
        0);
  }

  private void refuse(String fault) {
    throw TimedLaunches.spotCheckFailure(list.kernel(), list.datasetMib(), fault);
  }
}
