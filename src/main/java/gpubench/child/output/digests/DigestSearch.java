package gpubench.child.output.digests;

import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.RangeSearch;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Hit;
import gpubench.child.task.NonceRange.Page;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * Searches a range with a kernel that writes digests, of which a {@link HitSelector} picks the
 * hits.
 *
 * <p>If few hashes meet the target, several launches in a row share one list of hits, so that the
 * device seldom waits for the host. If the list overflows, the search falls back to a single
 * launch, and then to selecting from one part of its digests at a time.
 */
final class DigestSearch implements RangeSearch {
  private static final int MOST_LAUNCHES = 6;

  private final DigestOutput output;
  private final HitSelector selector;
  private final NonceRange range;
  private final int batch;
  private final List<Slice> slices = new ArrayList<>();
  private final List<Device.Launch> hashing = new ArrayList<>();
  private final List<Device.Launch> selecting = new ArrayList<>();

  /** The part of the last launch that was selected from last. */
  private Slice part;

  DigestSearch(
      DigestOutput output,
      HitSelector selector,
      NonceRange range,
      int batch,
      boolean oneLaunchOnly) {
    this.output = output;
    this.selector = selector;
    this.range = range;
    this.batch = batch;
    String target = range.target();
    double share = new BigInteger(target, 16).doubleValue() / Math.pow(16, target.length());
    boolean fewHits = share * batch * MOST_LAUNCHES * SAFETY_FACTOR < HitSelector.CAPACITY;
    // A hit's place in the range must fit an int.
    queue(fewHits && !oneLaunchOnly ? Math.min(MOST_LAUNCHES, Integer.MAX_VALUE / batch) : 1);
  }

  private void queue(int launches) {
    slices.clear();
    slices.add(Slice.of(output.kernel(), range, batch));
    while (slices.size() < launches && slices.getLast().last() != range.last()) {
      slices.add(Slice.of(output.kernel(), range.after(slices.getLast().last()), batch));
    }
    int largest = slices.stream().mapToInt(slice -> slice.job().count()).max().orElseThrow();
    selector.start(output, largest, range.target());
    for (Slice slice : slices) {
      hashing.add(selector.hash(slice.job()));
      selecting.add(selector.select(slice, range.first()));
    }
    part = slices.getLast();
  }

  /** Selects again from the launch's digests, for up to that many nonces. */
  private void selectPart(long first, int most) {
    Slice launch = slices.getLast();
    part = new Slice(launch.job(), first, first + Math.min(most - 1, launch.last() - first));
    selector.emptyTheList();
    selecting.add(selector.select(part, range.first()));
  }

  @Override
  public Page nextPage() {
    if (selecting.isEmpty()) {
      selectPart(part.last() + 1, part.count());
    }
    long hashingNanos = awaitAll(hashing);
    while (true) {
      awaitAll(selecting);
      long found = selector.countHits();
      if (found <= HitSelector.CAPACITY) {
        return new Page(selector.hits((int) found, range.first()), part.last(), hashingNanos);
      }
      if (slices.size() > 1) {
        // A user's hash need not be uniform. Only the last launch's digests remain, so start again.
        queue(1);
        return nextPage();
      }
      if (part.count() <= HitSelector.CAPACITY) {
        throw output.spotCheckFailure("the device counts more hits than nonces");
      }
      long fillsHalfTheList = (long) part.count() * HitSelector.CAPACITY / found / 2;
      selectPart(part.first(), (int) Math.max(HitSelector.CAPACITY, fillsHalfTheList));
    }
  }

  @Override
  public boolean isExhausted() {
    return part.last() == slices.getLast().last();
  }

  @Override
  public Runnable checkOf(Page page, boolean withSample) {
    List<Hit> checked = new ArrayList<>(page.hits());
    if (withSample) {
      checked.addFirst(sample(page));
    }
    return () -> recompute(checked);
  }

  /**
   * Picks a nonce whose digest is still on the device, half of the time a hit. The page must list
   * it if and only if its digest meets the target.
   */
  private Hit sample(Page page) {
    OpenDevice openDevice = output.kernel().openDevice;
    List<Hit> hits = page.hits().stream().filter(hit -> part.contains(hit.nonce())).toList();
    long nonce =
        hits.isEmpty() || openDevice.random.nextBoolean()
            ? part.first() + openDevice.random.nextInt(part.count())
            : openDevice.pickAtRandom(hits).nonce();
    int place = part.job().placeOf(nonce);
    int warp = output.kernel().warp();
    String digest = output.read(selector.digests(), place & -warp, warp).get(place % warp);
    Hit sample = new Hit(nonce, digest.substring(0, range.target().length()));
    if (hits.contains(sample) != sample.meets(range.target())) {
      throw output.spotCheckFailure("the list of hits is wrong about nonce " + Text.hex(nonce));
    }
    return sample;
  }

  private void recompute(List<Hit> hits) {
    if (hits.isEmpty()) {
      return;
    }
    int mib = output.sizeMib();
    List<Long> nonces = hits.stream().map(Hit::nonce).toList();
    List<String> hashes =
        output.kernel().referenceHashes(range.header(), nonces, mib).orElse(List.of());
    for (int i = 0; i < hashes.size(); i++) {
      var expected = new Vectors.Warp(range.header(), mib, nonces.get(i), List.of(hashes.get(i)));
      output.failOn(expected.firstDifference(List.of(hits.get(i).hash())));
    }
  }

  private static long awaitAll(List<Device.Launch> launches) {
    long nanos = launches.stream().mapToLong(Device.Launch::awaitNanos).sum();
    launches.clear();
    return nanos;
  }
}
