package gpubench.timing;

import gpubench.device.Device;
import gpubench.hash.Reference;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.pack.Vectors;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Launches with a known answer at a random place, and slots on the device for their results. */
final class RecentLaunches implements AutoCloseable {
  private static final int SLOTS = 64;

  /** {@code offset} is the launch's slot in {@link #buffer}. */
  record Launch(Job job, Vectors.Warp known, long offset) {}

  private final HashKernel kernel;
  private final int batch;
  private final long slotBytes;
  private final Device.Buffer buffer;
  private final Deque<Launch> unread = new ArrayDeque<>();
  private long launches;

  RecentLaunches(HashKernel kernel, int batch, long slotBytes) {
    this.kernel = kernel;
    this.batch = batch;
    this.slotBytes = slotBytes;
    buffer = kernel.loaded.openDevice().allocate("sample buffer", SLOTS * slotBytes);
  }

  Device.Buffer buffer() {
    return buffer;
  }

  Launch next(Vectors.Warp known, BigInteger target) {
    int place =
        kernel.loaded.openDevice().random().nextInt(batch / Reference.WARP) * Reference.WARP;
    if (unread.size() == SLOTS) {
      unread.removeFirst();
    }
    unread.add(
        new Launch(
            kernel.jobAround(known.header(), known.start(), place, batch).withTarget(target),
            known,
            launches++ % SLOTS * slotBytes));
    return last();
  }

  Launch last() {
    return unread.getLast();
  }

  /** The latest first. */
  List<Launch> takeUnread() {
    List<Launch> taken = List.copyOf(unread.reversed());
    unread.clear();
    return taken;
  }

  @Override
  public void close() {
    buffer.close();
  }
}
