package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.KernelOutput.Listing;
import gpubench.child.output.KernelPair;
import gpubench.child.task.GuardTasks.Disagreement;
import gpubench.pack.VectorsReader;
import gpubench.pack.recipe.ResultLayout;
import gpubench.system.error.BadInputException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Compares two kernels by their hits, since at least one has a found list. The lists of a range are
 * compared as sets, at the easiest target that leaves room in both.
 *
 * <p>A list holds so few hits that this alone would miss a rare wrong hash. So if both kernels
 * count every hit, their counts are also compared at a target that half of all hashes meet. A wrong
 * hash changes that count half of the time, and halving the range then leads to its nonce.
 */
public final class ListPair implements KernelPair {
  private static final int TARGET_BYTES = VectorsReader.MAX_HASH_BYTES;
  // Reading digests as text is slow, so a range is short if one side has digests.
  private static final int MOST_NONCES_WITH_DIGESTS = 1 << 16;
  private static final int RANGES_FOR_A_LONG_ONE = 64;
  private static final int MOST_NONCES_READ_SINGLY = 1024;
  private static final String HALF =
      target(BigInteger.ONE.shiftLeft(Integer.SIZE - 1), Integer.BYTES);

  private final KernelOutput old;
  private final KernelOutput changed;
  private final Consumer<HashKernel> makeRoomFor;
  private final List<ResultLayout.Found> lists = new ArrayList<>();
  private final boolean countEveryHit;
  // The fewest nonces that both kernels can launch, and the most of a range.
  private final int unit;
  private final int longest;
  private int ranges;

  public ListPair(KernelOutput old, KernelOutput changed, Consumer<HashKernel> makeRoomFor) {
    this.old = old;
    this.changed = changed;
    this.makeRoomFor = makeRoomFor;
    int most = Integer.MAX_VALUE;
    for (KernelOutput side : List.of(old, changed)) {
      makeRoomFor.accept(side.kernel());
      most = Math.min(most, side.kernel().batchSize(side.sizeMib()));
      if (side.kernel().loaded.recipe.result() instanceof ResultLayout.Found list) {
        lists.add(list);
      } else {
        most = Math.min(most, MOST_NONCES_WITH_DIGESTS);
      }
    }
    countEveryHit = lists.stream().allMatch(ResultLayout.Found::takesAnyTarget);
    BigInteger a = BigInteger.valueOf(old.kernel().wholeGroups(1));
    BigInteger b = BigInteger.valueOf(changed.kernel().wholeGroups(1));
    unit = a.multiply(b).divide(a.gcd(b)).intValue();
    longest = unit * Integer.highestOneBit(Math.max(1, most / unit));
  }

  @Override
  public RangeResult compare(String header, FirstNonces firstNonces) {
    // A short range allows an easier target, so more of its hashes are listed. Now and then a long
    // range looks for nonces that only a large launch skips.
    boolean isShort =
        !countEveryHit
            && lists.stream().allMatch(ResultLayout::needsATarget)
            && ranges++ % RANGES_FOR_A_LONG_ONE != 0;
    int count = isShort ? unit : longest;
    Job range =
        new Job(
            header, firstNonces.draw(Integer.lowestOneBit(count), count), count, BigInteger.ZERO);
    String target = targetWithRoom(range.count());
    Listing before = hitsOf(old, range, target);
    Listing after = hitsOf(changed, range, target);
    List<Disagreement> found = new ArrayList<>();
    String shown = target.substring(0, 2 * lists.getFirst().hashBytes());
    String listed = Disagreement.listing(true, shown);
    String unlisted = Disagreement.listing(false, shown);
    before.listed().stream()
        .filter(after.surelyMisses()::test)
        .sorted()
        .forEach(nonce -> found.add(new Disagreement(header, nonce, listed, unlisted)));
    after.listed().stream()
        .filter(nonce -> !range.covers(nonce) || before.surelyMisses().test(nonce))
        .sorted()
        .forEach(nonce -> found.add(new Disagreement(header, nonce, unlisted, listed)));
    if (found.isEmpty() && countEveryHit && countsDiffer(range)) {
      found.addAll(locate(range));
    }
    return new RangeResult(
        range.count(),
        countEveryHit ? null : Long.valueOf(after.listed().size()),
        found.size(),
        found);
  }

  /** Narrows down a range whose counts differ, and compares the hashes of what is left. */
  private List<Disagreement> locate(Job range) {
    int half = range.count() / 2;
    for (int start = 0; range.count() > unit && start < range.count(); start += half) {
      Job part = new Job(range.header(), range.firstNonce() + start, half, BigInteger.ZERO);
      if (countsDiffer(part)) {
        return locate(part);
      }
    }
    List<Disagreement> found = new ArrayList<>();
    for (int place = 0;
        range.count() <= MOST_NONCES_READ_SINGLY && place < range.count() && found.isEmpty();
        place++) {
      long nonce = range.firstNonce() + place;
      String before = hashOf(old, range.header(), nonce);
      String after = hashOf(changed, range.header(), nonce);
      if (!before.isEmpty()
          && !after.isEmpty()
          && !before.startsWith(after)
          && !after.startsWith(before)) {
        found.add(new Disagreement(range.header(), nonce, before, after));
      }
    }
    if (found.isEmpty()) {
      // The difference shows only in a launch of this size, so no single nonce can be named.
      String counted =
          " hits among the "
              + range.count()
              + " nonces from here, at the target "
              + HALF.substring(0, 2 * lists.getFirst().hashBytes());
      found.add(
          new Disagreement(
              range.header(),
              range.firstNonce(),
              hitsOf(old, range, HALF).count() + counted,
              hitsOf(changed, range, HALF).count() + counted));
    }
    return found;
  }

  /** Returns "" if the side's list cannot show that hash. */
  private String hashOf(KernelOutput side, String header, long nonce) {
    makeRoomFor.accept(side.kernel());
    side.kernel().openDevice.working("looking for the nonce that differs");
    try {
      return side.hashes(header, nonce, 1).getFirst();
    } catch (BadInputException _) {
      return "";
    }
  }

  private boolean countsDiffer(Job range) {
    return hitsOf(old, range, HALF).count() != hitsOf(changed, range, HALF).count();
  }

  /** Covers the range with equal launches that the kernel can take. */
  private Listing hitsOf(KernelOutput side, Job range, String target) {
    makeRoomFor.accept(side.kernel());
    int piece =
        range.count() <= side.kernel().batchSize(side.sizeMib())
            ? range.count()
            : side.kernel().wholeGroups(1);
    List<Listing> pieces = new ArrayList<>();
    for (int start = 0; start < range.count(); start += piece) {
      pieces.add(
          side.hitsOf(
              new Job(range.header(), range.firstNonce() + start, piece, BigInteger.ZERO), target));
    }
    return new Listing(
        pieces.stream().mapToLong(Listing::count).sum(),
        pieces.stream().flatMap(each -> each.listed().stream()).collect(Collectors.toSet()),
        nonce ->
            !range.covers(nonce)
                || pieces.get(range.placeOf(nonce) / piece).surelyMisses().test(nonce));
  }

  /** Returns any fixed target, or else one whose hits fill about half of the shorter list. */
  private String targetWithRoom(int nonces) {
    Set<String> fixed = new HashSet<>();
    double hits = nonces / 2.0;
    for (ResultLayout.Found list : lists) {
      if (list.fixedTarget() != null) {
        fixed.add(target(list.fixedTarget(), list.hashBytes()));
      }
      double room = (double) Math.min(ResultLayout.Found.MOST_READ, list.slots(nonces));
      hits = Math.min(hits, Math.min(list.mostHits(nonces), room / 2));
    }
    if (fixed.size() > 1) {
      throw new BadInputException(
          "OLD and NEW have different fixed targets, so their lists cannot be compared. Give both"
              + " the same found.target.");
    }
    // Every kernel compares at least a hash's top 32 bits. With all the target's lower bits set,
    // both find the same hits, however many bits they compare.
    long leading = Math.max(0, (long) Math.scalb(hits / nonces, Integer.SIZE) - 1);
    return fixed.stream().findFirst().orElse(target(BigInteger.valueOf(leading), Integer.BYTES));
  }

  private static String target(BigInteger leading, int bytes) {
    return String.format("%0" + 2 * bytes + "x", leading) + "ff".repeat(TARGET_BYTES - bytes);
  }
}
