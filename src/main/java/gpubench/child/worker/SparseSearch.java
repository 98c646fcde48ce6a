package gpubench.child.worker;

import gpubench.child.kernel.HashKernel;
import gpubench.child.task.NonceRange;
import gpubench.device.Device;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Several launches in a row that share one list of hits, so that the device seldom waits for the
 * host. For a target that few hashes meet.
 */
final class SparseSearch implements Search {
  private static final int MOST_LAUNCHES = 6;
  private static final int ROOM_FOR_LUCK = 4;

  private final HashKernel kernel;
  private final Selector selector;
  private final NonceRange range;
  private final int batch;
  private final List<Slice> slices = new ArrayList<>();
  private final List<Device.Launch> hashing = new ArrayList<>();
  private final List<Device.Launch> selecting = new ArrayList<>();
  private final Device.Buffer digests;
  private @Nullable Search afterOverflow;

  SparseSearch(HashKernel kernel, Selector selector, NonceRange range, int batch) {
    this.kernel = kernel;
    this.selector = selector;
    this.range = range;
    this.batch = batch;
    slices.add(Slice.of(kernel, range, batch));
    // A hit's place in the range must fit an int.
    int launches = Math.min(MOST_LAUNCHES, Integer.MAX_VALUE / batch);
    while (slices.size() < launches && slices.getLast().last() != range.last()) {
      slices.add(Slice.of(kernel, range.after(slices.getLast().last()), batch));
    }
    digests =
        selector.digests(
            (long) slices.stream().mapToInt(slice -> slice.job().count()).max().orElseThrow()
                * kernel.digest().stride());
    selector.setTarget(range.target());
    selector.emptyTheList();
    for (Slice slice : slices) {
      hashing.add(selector.hash(kernel, slice.job()));
      selecting.add(
          selector.launch(
              kernel.digest(),
              slice.job().placeOf(slice.first()),
              slice.count(),
              (int) (slice.job().firstNonce() - range.first())));
    }
  }

  /** Whether evenly spread hashes would leave the list mostly empty. */
  static boolean suits(String target, int batch) {
    double share = new BigInteger(target, 16).doubleValue() / Math.pow(16, target.length());
    return share * batch * MOST_LAUNCHES * ROOM_FOR_LUCK < Selector.CAPACITY;
  }

  @Override
  public NonceRange.Page nextPage() {
    if (afterOverflow == null) {
      long nanos = hashing.stream().mapToLong(Device.Launch::awaitNanos).sum();
      selecting.forEach(Device.Launch::awaitNanos);
      int found = selector.found();
      if (Integer.compareUnsigned(found, Selector.CAPACITY) <= 0) {
        return new NonceRange.Page(
            selector.hits(found, range.first()), slices.getLast().last(), nanos);
      }
      // A user's hash need not be even. All but the last launch's digests are gone, so start again.
      afterOverflow = new DigestSearch(kernel, selector, range, batch);
    }
    return afterOverflow.nextPage();
  }

  @Override
  public boolean isExhausted() {
    return afterOverflow == null || afterOverflow.isExhausted();
  }

  @Override
  public Optional<NonceRange.Hit> sample(NonceRange.Page page) {
    return afterOverflow != null
        ? afterOverflow.sample(page)
        : Optional.of(DigestSearch.sample(kernel, digests, slices.getLast(), page, range.target()));
  }
}
