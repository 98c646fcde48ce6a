package gpubench.child.output;

import gpubench.child.kernel.OpenDevice;
import gpubench.device.Device;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A ring buffer on the device, with a slot for some results of each of the latest launches. */
public final class RecentLaunches<T> {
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
