package gpubench.child.output.digests;

import static java.util.Objects.requireNonNull;

import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WatchedProgram;
import gpubench.child.output.RangeSearch;
import gpubench.child.task.NonceRange.Hit;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.pack.VectorsReader;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.system.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares a launch's digests with a target on the device, so that only the hits reach the host. It
 * holds the digests and the list of hits of one search at a time.
 */
public final class HitSelector implements AutoCloseable {
  /** The most hits that the list holds. It goes on counting when it is full. */
  static final int CAPACITY = 8192;

  private static final int GROUP_SIZE = 256;

  private final OpenDevice openDevice;
  private final WatchedProgram program;
  private final boolean ownsProgram;
  private final WriteCheck writeCheck;
  private final Device.Buffer counter;
  private final Device.Buffer entries;
  private final Device.Buffer target;
  private Device.@Nullable Buffer digests;
  private @Nullable DigestOutput output;
  private String storedTarget = "";

  public HitSelector(OpenDevice openDevice) {
    this(openDevice, compile(openDevice), true);
  }

  private HitSelector(OpenDevice openDevice, WatchedProgram program, boolean ownsProgram) {
    this.openDevice = openDevice;
    this.program = program;
    this.ownsProgram = ownsProgram;
    writeCheck = new WriteCheck(openDevice);
    counter = openDevice.allocate("count of hits", Integer.BYTES);
    target = openDevice.allocate("target", VectorsReader.MAX_HASH_BYTES);
    long listBytes = (long) CAPACITY * entryBytes(VectorsReader.MAX_HASH_BYTES);
    entries = openDevice.allocate("list of hits", listBytes);
  }

  private static WatchedProgram compile(OpenDevice openDevice) {
    return WatchedProgram.helper(
        openDevice, "the kernel that selects hits", "serve/select.c", GROUP_SIZE);
  }

  /** Returns a selector with the same program, which can be used during this one's search. */
  HitSelector withOwnBuffers() {
    return new HitSelector(openDevice, program, false);
  }

  /** Begins a search with an empty list, for launches of up to that many nonces. */
  void start(DigestOutput searched, int mostNonces, String hexTarget) {
    if (!searched.equals(output)) {
      writeCheck.checkNext();
      output = searched;
    }
    if (digests == null || digests.bytes() < searched.bytesOf(mostNonces)) {
      freeDigests();
      digests = openDevice.allocate("output buffer", searched.bytesOf(mostNonces));
    }
    // A write waits for the queue, so it is made only if the target has changed.
    if (!hexTarget.equals(storedTarget)) {
      byte[] bytes = HexFormat.of().parseHex(hexTarget);
      target.write(0, Arrays.copyOf(bytes, VectorsReader.MAX_HASH_BYTES));
      storedTarget = hexTarget;
    }
    emptyTheList();
  }

  void emptyTheList() {
    counter.fill(0);
  }

  Device.Buffer digests() {
    return requireNonNull(digests);
  }

  /** Queues a launch of the hash kernel, which writes to {@link #digests}. */
  Device.Launch hash(Job job) {
    return writeCheck.launch(requireNonNull(output), job, digests());
  }

  /** Queues the comparison of the slice's digests. Hits are listed relative to the base. */
  Device.Launch select(RangeSearch.Slice slice, long baseNonce) {
    ResultLayout.Digest layout = requireNonNull(output).layout();
    boolean reversed = layout.order() == Order.LITTLE;
    return program.launch(
        "select_hits",
        Grid.line(Math.ceilDiv(slice.count(), GROUP_SIZE), GROUP_SIZE),
        List.of(
            Argument.of(counter),
            Argument.of(entries),
            Argument.u32(CAPACITY),
            Argument.of(digests()),
            Argument.u32(layout.stride()),
            Argument.u32(hashBytes()),
            Argument.u32(layout.order() == Order.WORDS ? 3 : 0),
            Argument.u32(reversed ? -1 : 1),
            Argument.u32(reversed ? layout.hashBytes() - 1 : 0),
            Argument.of(target),
            Argument.u32(slice.job().placeOf(slice.first())),
            Argument.u32(slice.count()),
            Argument.u32((int) (slice.job().firstNonce() - baseNonce))));
  }

  /**
   * Counts the hits since the list was emptied. Fails if a launch left digests unwritten, since any
   * hits among them are lost.
   */
  long countHits() {
    requireNonNull(output).failOn(writeCheck.fault());
    return Integer.toUnsignedLong(counter.read(0, 1)[0]);
  }

  /** Reads that many hits from the list, and sorts them by nonce. */
  List<Hit> hits(int count, long baseNonce) {
    if (count == 0) {
      return List.of();
    }
    int size = entryBytes(hashBytes());
    int[] words = entries.read(0, count * size / Integer.BYTES);
    byte[] bytes = Words.bytes(words);
    List<Hit> hits = new ArrayList<>();
    for (int at = 0; at < bytes.length; at += size) {
      int hashAt = at + Integer.BYTES;
      String hash = HexFormat.of().formatHex(bytes, hashAt, hashAt + hashBytes());
      hits.add(new Hit(baseNonce + words[at / Integer.BYTES], hash));
    }
    hits.sort(Comparator.comparingLong(hit -> hit.nonce() - baseNonce));
    return hits;
  }

  @Override
  public void close() {
    freeDigests();
    writeCheck.close();
    List.of(counter, entries, target).forEach(Device.Buffer::close);
    if (ownsProgram) {
      program.close();
    }
  }

  private void freeDigests() {
    if (digests != null) {
      digests.close();
      digests = null;
    }
  }

  private int hashBytes() {
    return storedTarget.length() / 2;
  }

  /** An entry is a nonce's 32-bit place, and then its hash in whole words. */
  private static int entryBytes(int hashBytes) {
    return Integer.BYTES * (1 + Math.ceilDiv(hashBytes, Integer.BYTES));
  }
}
