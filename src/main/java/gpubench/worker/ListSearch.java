package gpubench.worker;

import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.pack.Pack;
import gpubench.recipe.Result;
import gpubench.text.Text;
import gpubench.timing.TimedLaunches;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Searches with a kernel's found list, and takes the listed nonces' hashes from the reference. */
final class ListSearch implements Search {
  private static final int ROOM_FOR_LUCK = 4;

  private final FoundList list;
  private final Reference reference;
  private final Worker.Range range;
  private final BigInteger leadingTarget;
  private final int batch;

  ListSearch(HashKernel kernel, Result.Found layout, Worker.Range range, int batch) {
    Pack pack = kernel.loaded.pack();
    this.range = range;
    this.batch = batch;
    list = new FoundList(kernel, layout, pack.datasetMib());
    leadingTarget = layout.target(range.target());
    reference = kernel.loaded.reference().orElseThrow();
  }

  @Override
  public Worker.Page nextPage() {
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
      FoundList.stray(job, listed).ifPresent(this::refuse);
      if (listed.complete()) {
        List<Worker.Hit> candidates = recomputed(slice, listed.nonces().stream());
        candidates.stream()
            .filter(hit -> list.layout().target(hit.hash()).compareTo(leadingTarget) > 0)
            .forEach(
                hit ->
                    refuse(
                        String.format(
                            "nonce %s is listed, but its hash is %s",
                            Text.hex(hit.nonce()), hit.hash())));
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
  public Optional<Worker.Hit> sample(Worker.Page page) {
    return Optional.empty();
  }

  private List<Worker.Hit> recomputed(Slice slice, Stream<Long> nonces) {
    return nonces
        .filter(slice::wants)
        .sorted(Long::compareUnsigned)
        .parallel()
        .map(
            nonce ->
                new Worker.Hit(
                    nonce,
                    reference
                        .hashes(range.header(), nonce, 1, list.datasetMib())
                        .getFirst()
                        .substring(0, range.target().length())))
        .toList();
  }

  private Worker.Page page(Slice slice, List<Worker.Hit> candidates) {
    return new Worker.Page(
        candidates.stream().filter(hit -> Search.meets(hit.hash(), range.target())).toList(),
        slice.last(),
        0);
  }

  private void refuse(String fault) {
    throw TimedLaunches.spotCheckFailure(list.kernel(), list.datasetMib(), fault);
  }
}
