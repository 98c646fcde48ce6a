package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.ListBound;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.system.error.BadInputException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** Finds the leading bits of hashes that a kernel only compares, by bisecting its target. */
public record SearchHashes(
    PackHandle pack, Role role, int datasetMib, String header, long firstNonce, int count)
    implements Task<List<String>> {
  private static final int MOST_TRIES = 4096;

  @Override
  public List<String> run(DeviceContext context) {
    HashKernel kernel = context.loaded(pack).kernel(role);
    FoundList list =
        new FoundList(kernel, (ResultLayout.Found) kernel.loaded.recipe().result(), datasetMib);
    if (list.layout().fixedTarget() != null) {
      throw new BadInputException(
          "the target of pack %s is fixed, so its hashes cannot be searched for. Use 'gate'%s.",
          name(list), orTheReference(list));
    }
    if (list.layout().takesAnyTarget()) {
      ListBound.overflow(
              list, kernel.batches.allowed(kernel.wholeGroups(ResultLayout.Found.MOST_READ + 1)))
          .ifPresent(
              fault -> {
                throw new WrongResultsException(
                    "%s cannot be searched, since %s.", kernel.loaded.pack().title(role), fault);
              });
    }
    return LongStream.range(0, count)
        .mapToObj(
            i ->
                String.format(
                    "%0" + 2 * list.layout().hashBytes() + "x", hash(list, firstNonce + i)))
        .toList();
  }

  private BigInteger hash(FoundList list, long nonce) {
    Job job =
        list.kernel().jobAround(header, nonce & -Reference.WARP, 0, list.kernel().wholeGroups(1));
    return byTheList(list, job, nonce)
        .or(() -> list.layout().takesAnyTarget() ? byTheCounts(list, job, nonce) : Optional.empty())
        .orElseThrow(
            () ->
                new BadInputException(
                    "the list of pack %s cannot show the hash of nonce %s, since too many others of"
                        + " its launch are lower. Try another nonce%s.",
                    name(list), Text.hex(nonce), orTheReference(list)));
  }

  private static String name(FoundList list) {
    return list.kernel().loaded.pack().name();
  }

  private static String orTheReference(FoundList list) {
    return list.kernel().loaded.pack().algorithm().isPresent() ? ", or --on reference" : "";
  }

  // A list that may have lost the nonce counts as having it, which leads the search to lower
  // targets.
  private static Optional<BigInteger> byTheList(FoundList list, Job job, long nonce) {
    BigInteger hash =
        least(
            BigInteger.ZERO,
            list.layout().easiestTarget(),
            target -> {
              if (!list.isSafe(job.withTarget(target))) {
                return true;
              }
              FoundList.Hits hits = list.run(job.withTarget(target));
              return !hits.complete() || hits.nonces().contains(nonce);
            });
    return Optional.of(hash)
        .filter(
            _ ->
                list.isSafe(job.withTarget(hash))
                    && list.run(job.withTarget(hash)).nonces().contains(nonce));
  }

  /**
   * Two launches that are one nonce apart differ in this nonce and one other, so their counts
   * differ at just the targets between those two hashes.
   */
  private Optional<BigInteger> byTheCounts(FoundList list, Job aligned, long nonce) {
    int size = aligned.count();
    boolean upwards = Long.compareUnsigned(nonce, size) < 0;
    long first = upwards ? nonce : nonce - size + 1;
    ToLongFunction<BigInteger> lead =
        target ->
            list.run(new Job(header, first, size, target)).count()
                - list.run(new Job(header, upwards ? first + 1 : first - 1, size, target)).count();
    for (int tried = 1; tried < MOST_TRIES; tried++) {
      // Reversed bits give a half, a quarter, three quarters and so on.
      BigInteger between =
          list.targetFor(
              Math.scalb((double) Integer.toUnsignedLong(Integer.reverse(tried)), -Integer.SIZE));
      long ahead = lead.applyAsLong(between);
      if (ahead != 0) {
        BigInteger hash =
            ahead > 0
                ? least(BigInteger.ZERO, between, target -> lead.applyAsLong(target) > 0)
                : least(
                    between,
                    list.layout().easiestTarget(),
                    target -> lead.applyAsLong(target) == 0);
        // The hash of a kernel that needs whole warps changes with the launch, and is not in the
        // aligned one.
        return Optional.of(hash)
            .filter(
                _ ->
                    hash.signum() > 0
                        && list.run(aligned.withTarget(hash)).count()
                            > list.run(aligned.withTarget(hash.subtract(BigInteger.ONE))).count());
      }
    }
    return Optional.empty();
  }

  /** Returns the least number of the range that passes, or else its last. */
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
