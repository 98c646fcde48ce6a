package gpubench.child.output;

import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.device.Device;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Launches the batches that are timed, and keeps a sample of their results to prove them right. The
 * sample is copied on the device, in the same queue as the batches, so the device never waits for
 * the host.
 */
public interface SpotCheck extends AutoCloseable {
  /**
   * One batch in the device's queue. Await {@code hashing} first, which gives the hash kernel's
   * time, and then {@code checking}, which gives the time of the check's own kernels.
   */
  record QueuedBatch(Job job, Device.Launch hashing, Device.Launch checking) {}

  /** A part of the sample, and a test of it that may be slow but needs no device. */
  record Evidence(int newHashes, Supplier<Optional<String>> difference) {}

  /** Returns the device's time for the untimed batch that warmed it up. */
  long warmUpNanos();

  /** Chooses the nonces of the next batch, and queues it. */
  QueuedBatch launch();

  /**
   * Waits for the device, and returns a part of the sample that no earlier call returned. A read
   * that is not final may return less, to spare a CPU that is being timed.
   */
  Evidence read(boolean isFinal);

  /** Says why the batches so far cannot count as verified, if they cannot. */
  default Optional<String> whyUnverified() {
    return Optional.empty();
  }

  @Override
  void close();

  /** A ring buffer on the device, with a slot for some results of each of the latest launches. */
  final class RecentLaunches<T> {
    private static final int SLOTS = 64;

    /** A launch, and the offset of its slot in {@link #buffer}. */
    public record Slot<T>(T launch, long offset) {}

    /** The owner closes it. */
    public final Device.Buffer buffer;

    private final long slotBytes;
    private final Deque<Slot<T>> unread = new ArrayDeque<>();
    private long launches;

    public RecentLaunches(OpenDevice openDevice, long slotBytes) {
      this.slotBytes = slotBytes;
      buffer = openDevice.allocate("sample buffer", SLOTS * slotBytes);
    }

    /** Gives the launch a slot, and returns its offset. */
    public long add(T launch) {
      if (unread.size() == SLOTS) {
        unread.removeFirst();
      }
      unread.add(new Slot<>(launch, launches++ % SLOTS * slotBytes));
      return unread.getLast().offset();
    }

    /** Returns the slots that were added since the last call, the latest first. */
    public List<Slot<T>> takeUnread() {
      List<Slot<T>> taken = List.copyOf(unread.reversed());
      unread.clear();
      return taken;
    }
  }
}
