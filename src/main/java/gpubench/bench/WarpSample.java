package gpubench.bench;

import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.warpmix.Reference;
import java.util.BitSet;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Random warps from a step's own timed launches. They are copied aside on the device, in the same
 * queue, so that sampling neither makes the device wait nor takes more memory as a run gets longer.
 */
final class WarpSample implements AutoCloseable {
  static final int WARPS = LaunchSize.SMALLEST / Reference.WARP;
  private static final int WARP_BYTES = Reference.WARP * Long.BYTES;

  private final RandomGenerator random;
  private final Device.Buffer kept;
  private final long[] nonces = new long[WARPS];
  private final BitSet unread = new BitSet(WARPS);
  private long launches;

  WarpSample(Workspace workspace) {
    random = workspace.random();
    kept = workspace.allocate("sample buffer", WARPS * WARP_BYTES);
  }

  /** Reservoir sampling: every launch so far is as likely as any other to hold a given slot. */
  void offer(Device.Buffer out, long firstNonce, int count) {
    launches++;
    for (int slot = 0; slot < WARPS; slot++) {
      if (random.nextLong(launches) == 0) {
        keep(slot, out, firstNonce, count);
      }
    }
  }

  /** Gives the last launch some slots for sure, since a fault that sets in late shows there. */
  void offerLast(Device.Buffer out, long firstNonce, int count) {
    for (int slot = 0; slot < WARPS; slot += 4) {
      keep(slot, out, firstNonce, count);
    }
  }

  /** How many warps have been kept since the last read. */
  int unreadWarps() {
    return unread.cardinality();
  }

  /** Waits for the device. Gives every kept warp, or only those that no earlier read gave. */
  List<Vectors.Warp> read(boolean all) {
    List<Long> hashes = Workspace.readHashes(kept, 0, WARPS * Reference.WARP);
    List<Vectors.Warp> warps =
        IntStream.range(0, WARPS)
            .filter(slot -> all || unread.get(slot))
            .mapToObj(
                slot ->
                    new Vectors.Warp(
                        nonces[slot],
                        hashes.subList(slot * Reference.WARP, (slot + 1) * Reference.WARP)))
            .toList();
    unread.clear();
    return warps;
  }

  @Override
  public void close() {
    kept.close();
  }

  // Each slot draws from its own part of the batch, so that no warp is counted twice.
  private void keep(int slot, Device.Buffer out, long firstNonce, int count) {
    int warpsPerSlot = count / Reference.WARP / WARPS;
    long warp = (long) slot * warpsPerSlot + random.nextInt(warpsPerSlot);
    unread.set(slot);
    nonces[slot] = firstNonce + warp * Reference.WARP;
    out.copyTo(warp * WARP_BYTES, kept, (long) slot * WARP_BYTES, WARP_BYTES);
  }
}
