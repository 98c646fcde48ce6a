package gpubench.child.output.digests;

import static java.util.Objects.requireNonNull;

import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WatchedProgram;
import gpubench.child.output.RangeSearch;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Hit;
import gpubench.child.task.NonceRange.Page;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.pack.Vectors;
import gpubench.pack.VectorsReader;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.system.Words;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Searches ranges with a kernel that writes digests. It compares them with the target on the
 * device, so that only the hits reach the host. Its buffers serve one {@link Search} at a time.
 */
public final class HitSelector implements AutoCloseable {
  // The most hits that the list holds. It goes on counting when it is full.
  private static final int CAPACITY = 8192;
  private static final int GROUP_SIZE = 256;
  private static final int MOST_LAUNCHES = 6;

  private final OpenDevice openDevice;
  private final WatchedProgram program;
  private final WriteCheck writeCheck;
  private final Device.Buffer counter;
  private final Device.Buffer entries;
  private final Device.Buffer target;
  private Device.@Nullable Buffer digests;
  private @Nullable DigestOutput latestOutput;
  private String storedTarget = "";

  public HitSelector(OpenDevice openDevice) {
    this.openDevice = openDevice;
    program =
        openDevice.helpers.program("the kernel that selects hits", "serve/select.c", GROUP_SIZE);
    writeCheck = new WriteCheck(openDevice);
    counter = openDevice.allocate("count of hits", Integer.BYTES);
    target = openDevice.allocate("target", VectorsReader.MAX_HASH_BYTES);
    long listBytes = (long) CAPACITY * entryWords(VectorsReader.MAX_HASH_BYTES) * Integer.BYTES;
    entries = openDevice.allocate("list of hits", listBytes);
  }

  /** Empties the list, and makes the buffers ready for that many bytes of digests. */
  private void prepare(DigestOutput output, long digestBytes, String hexTarget) {
    if (!output.equals(latestOutput)) {
      writeCheck.checkNext();
      latestOutput = output;
    }
    if (digests == null || digests.bytes() < digestBytes) {
      freeDigests();
      digests = openDevice.allocate("output buffer", digestBytes);
    }
    // A write waits for the queue, so it is made only if the target has changed.
    if (!hexTarget.equals(storedTarget)) {
      byte[] bytes = HexFormat.of().parseHex(hexTarget);
      target.write(0, Arrays.copyOf(bytes, VectorsReader.MAX_HASH_BYTES));
      storedTarget = hexTarget;
    }
    counter.fill(0);
  }

  @Override
  public void close() {
    freeDigests();
    writeCheck.close();
    List.of(counter, entries, target).forEach(Device.Buffer::close);
  }

  private void freeDigests() {
    Optional.ofNullable(digests).ifPresent(Device.Buffer::close);
    digests = null;
  }

  /** An entry is a nonce's 32-bit place, and then its hash in whole words. */
  private static int entryWords(int hashBytes) {
    return 1 + Math.ceilDiv(hashBytes, Integer.BYTES);
  }

  /**
   * If few hashes meet the target, several launches in a row share one list of hits, so that the
   * device seldom waits for the host. If the list overflows, the search falls back to a single
   * launch, and then to selecting from one part of its digests at a time.
   */
  final class Search implements RangeSearch {
    private final DigestOutput output;
    private final NonceRange range;
    private final int batch;
    private final List<Slice> slices = new ArrayList<>();
    private final List<Device.Launch> hashing = new ArrayList<>();
    private final List<Device.Launch> selecting = new ArrayList<>();

    /** The part of the last launch that was selected from last. */
    private Slice part;

    Search(DigestOutput output, NonceRange range, int batch, boolean oneLaunchOnly) {
      this.output = output;
      this.range = range;
      this.batch = batch;
      String target = range.target();
      double share = new BigInteger(target, 16).doubleValue() / Math.pow(16, target.length());
      boolean fewHits = share * batch * MOST_LAUNCHES * SAFETY_FACTOR < CAPACITY;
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
      prepare(output, output.bytesOf(largest), range.target());
      for (Slice slice : slices) {
        hashing.add(writeCheck.launch(output, slice.job(), requireNonNull(digests)));
        select(slice);
      }
      part = slices.getLast();
    }

    /** Selects again from the launch's digests, for up to that many nonces. */
    private void selectPart(long first, int most) {
      Slice launch = slices.getLast();
      part = new Slice(launch.job(), first, first + Math.min(most - 1, launch.last() - first));
      counter.fill(0);
      select(part);
    }

    /** Queues the comparison of the slice's digests. Hits are listed by place in the range. */
    private void select(Slice slice) {
      ResultLayout.Digest layout = output.layout();
      boolean reversed = layout.order() == Order.LITTLE;
      List<Argument> arguments =
          List.of(
              Argument.of(counter),
              Argument.of(entries),
              Argument.u32(CAPACITY),
              Argument.of(requireNonNull(digests)),
              Argument.u32(layout.stride()),
              Argument.u32(range.target().length() / 2),
              Argument.u32(layout.order() == Order.WORDS ? 3 : 0),
              Argument.u32(reversed ? -1 : 1),
              Argument.u32(reversed ? layout.hashBytes() - 1 : 0),
              Argument.of(target),
              Argument.u32(slice.job().placeOf(slice.first())),
              Argument.u32(slice.count()),
              Argument.u32((int) (slice.job().firstNonce() - range.first())));
      Grid grid = Grid.line(Math.ceilDiv(slice.count(), GROUP_SIZE), GROUP_SIZE);
      selecting.add(program.launch("select_hits", grid, arguments));
    }

    @Override
    public Page nextPage() {
      if (selecting.isEmpty()) {
        selectPart(part.last() + 1, part.count());
      }
      long hashingNanos = awaitAll(hashing);
      while (true) {
        awaitAll(selecting);
        // Any hits among unwritten digests would be lost.
        output.failOn(writeCheck.fault());
        long found = Integer.toUnsignedLong(counter.read(0, 1)[0]);
        if (found <= CAPACITY) {
          List<Hit> hits = found == 0 ? List.of() : readHits((int) found);
          return new Page(hits, part.last(), hashingNanos);
        }
        if (slices.size() > 1) {
          // A user's hash may be uneven. Only the last launch's digests remain, so start again.
          queue(1);
          return nextPage();
        }
        if (part.count() <= CAPACITY) {
          throw output.spotCheckFailure("the device counts more hits than nonces");
        }
        long fillsHalfTheList = (long) part.count() * CAPACITY / found / 2;
        selectPart(part.first(), (int) Math.max(CAPACITY, fillsHalfTheList));
      }
    }

    /** Reads that many hits from the list, and sorts them by nonce. */
    private List<Hit> readHits(int count) {
      int hashBytes = range.target().length() / 2;
      int[] words = entries.read(0, count * entryWords(hashBytes));
      byte[] bytes = Words.bytes(words);
      List<Hit> hits = new ArrayList<>();
      for (int word = 0; word < words.length; word += entryWords(hashBytes)) {
        int hashAt = (word + 1) * Integer.BYTES;
        String hash = HexFormat.of().formatHex(bytes, hashAt, hashAt + hashBytes);
        hits.add(new Hit(range.first() + words[word], hash));
      }
      hits.sort(Comparator.comparingLong(hit -> hit.nonce() - range.first()));
      return hits;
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
      return checked.isEmpty() ? () -> {} : () -> recompute(checked);
    }

    /**
     * Picks a nonce whose digest is still on the device, half of the time a hit. The page must list
     * it if and only if its digest meets the target.
     */
    private Hit sample(Page page) {
      List<Hit> hits = page.hits().stream().filter(hit -> part.contains(hit.nonce())).toList();
      long nonce =
          hits.isEmpty() || openDevice.random.nextBoolean()
              ? part.first() + openDevice.random.nextInt(part.count())
              : openDevice.pickAtRandom(hits).nonce();
      int place = part.job().placeOf(nonce);
      int warp = output.kernel().warp();
      String digest = output.read(requireNonNull(digests), place & -warp, warp).get(place % warp);
      Hit sample = new Hit(nonce, digest.substring(0, range.target().length()));
      if (hits.contains(sample) != sample.meets(range.target())) {
        throw output.spotCheckFailure("the list of hits is wrong about nonce " + Text.hex(nonce));
      }
      return sample;
    }

    private void recompute(List<Hit> hits) {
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
}
