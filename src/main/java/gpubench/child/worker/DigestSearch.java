package gpubench.child.worker;

import gpubench.child.kernel.HashKernel;
import gpubench.child.task.NonceRange;
import gpubench.child.timing.TimedLaunches;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Searches a kernel's digests on the device. A list that overflows is made again in parts. */
final class DigestSearch implements Search {
  private final HashKernel kernel;
  private final Selector selector;
  private final String target;
  private final Slice slice;
  private final Device.Buffer digests;
  private final List<Device.Launch> queued = new ArrayList<>();
  private final int end;
  private int pageStart;
  private int next;
  private int window;

  DigestSearch(HashKernel kernel, Selector selector, NonceRange range, int batch) {
    this.kernel = kernel;
    this.selector = selector;
    target = range.target();
    slice = Slice.of(kernel, range, batch);
    next = slice.job().placeOf(slice.first());
    end = slice.job().placeOf(slice.last()) + 1;
    window = end - next;
    digests = selector.digests((long) slice.job().count() * kernel.digest().stride());
    selector.setTarget(target);
    queued.add(selector.hash(kernel, slice.job()));
    select();
  }

  /**
   * Proves the selector on this kernel's own digests: each of a few vectors must be a hit at its
   * hash, and no higher one.
   */
  static void requireRightSelection(HashKernel kernel, Selector selector) {
    Pack pack = kernel.loaded.pack();
    Vectors.Warp known = kernel.loaded.vectors().at(pack.datasetMib()).getFirst();
    List<NonceRange.Hit> all =
        IntStream.range(0, known.hashes().size())
            .mapToObj(
                i ->
                    new NonceRange.Hit(
                        known.nonce() + i,
                        known.hashes().get(i).substring(0, 2 * pack.hashBytes())))
            .toList();
    String median = all.stream().map(NonceRange.Hit::hash).sorted().toList().get(all.size() / 2);
    NonceRange range = new NonceRange(known.header(), median, known.nonce(), all.getLast().nonce());
    List<NonceRange.Hit> selected =
        new DigestSearch(kernel, selector, range, Reference.WARP).nextPage().hits();
    if (!selected.equals(all.stream().filter(hit -> Search.meets(hit.hash(), median)).toList())) {
      throw new WrongResultsException(
          "the device picks the wrong hits from the vectors of pack "
              + pack.name()
              + ". Try the other lane or another driver.");
    }
  }

  @Override
  public NonceRange.Page nextPage() {
    long hashingNanos = 0;
    if (queued.isEmpty()) {
      select();
    } else {
      hashingNanos = queued.removeFirst().awaitNanos();
    }
    int found = awaitFound();
    while (Integer.compareUnsigned(found, Selector.CAPACITY) > 0) {
      if (window <= Selector.CAPACITY) {
        throw TimedLaunches.spotCheckFailure(
            kernel, kernel.loaded.pack().datasetMib(), "the device counts more hits than nonces");
      }
      window =
          (int)
              Math.max(
                  Selector.CAPACITY,
                  (long) window * Selector.CAPACITY / Integer.toUnsignedLong(found) / 2);
      select();
      found = awaitFound();
    }
    pageStart = next;
    next = Math.min(end, next + window);
    return new NonceRange.Page(
        selector.hits(found, slice.job().firstNonce()),
        slice.job().firstNonce() + next - 1,
        hashingNanos);
  }

  @Override
  public boolean isExhausted() {
    return next == end;
  }

  @Override
  public Optional<NonceRange.Hit> sample(NonceRange.Page page) {
    return Optional.of(
        sample(
            kernel,
            digests,
            new Slice(slice.job(), slice.job().firstNonce() + pageStart, page.last()),
            page,
            target));
  }

  /**
   * Picks a nonce whose digest is still on the device, as often a hit as not. It must be listed if
   * and only if its digest meets the target.
   */
  static NonceRange.Hit sample(
      HashKernel kernel, Device.Buffer digests, Slice part, NonceRange.Page page, String target) {
    RandomGenerator random = kernel.loaded.openDevice().random();
    List<NonceRange.Hit> hits =
        page.hits().stream().filter(hit -> part.wants(hit.nonce())).toList();
    long nonce =
        hits.isEmpty() || random.nextBoolean()
            ? part.first() + random.nextInt(part.count())
            : hits.get(random.nextInt(hits.size())).nonce();
    int place = part.job().placeOf(nonce);
    String digest =
        kernel.read(digests, place & -kernel.warp(), kernel.warp()).get(place % kernel.warp());
    NonceRange.Hit sample = new NonceRange.Hit(nonce, digest.substring(0, target.length()));
    if (hits.contains(sample) != Search.meets(sample.hash(), target)) {
      throw TimedLaunches.spotCheckFailure(
          kernel,
          kernel.loaded.pack().datasetMib(),
          "the list of hits is wrong about nonce " + Text.hex(nonce));
    }
    return sample;
  }

  private void select() {
    selector.emptyTheList();
    queued.add(selector.launch(kernel.digest(), next, Math.min(window, end - next), 0));
  }

  private int awaitFound() {
    queued.forEach(Device.Launch::awaitNanos);
    queued.clear();
    return selector.found();
  }
}
