package gpubench.child.timing;

import gpubench.child.kernel.OpenDevice;
import gpubench.device.Device;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest launches, each with a slot on the device for what is kept of its results. */
final class RecentLaunches<T> implements AutoCloseable {
  private static final int SLOTS = 64;

  /** {@code offset} is the launch's slot in {@link #buffer}. */
  record Slot<T>(T launch, long offset) {}

  private final long slotBytes;
  private final Device.Buffer buffer;
  private final Deque<Slot<T>> unread = new ArrayDeque<>();
  private long launches;

  RecentLaunches(OpenDevice openDevice, long slotBytes) {
    this.slotBytes = slotBytes;
    buffer = openDevice.allocate("sample buffer", SLOTS * slotBytes);
  }

  Device.Buffer buffer() {
    return buffer;
  }

  /** Returns the offset of the slot that the launch takes. */
  long add(T launch) {
    if (unread.size() == SLOTS) {
      unread.removeFirst();
    }
    unread.add(new Slot<>(launch, launches++ % SLOTS * slotBytes));
    return unread.getLast().offset();
  }

  /** The latest first. */
  List<Slot<T>> takeUnread() {
    List<Slot<T>> taken = List.copyOf(unread.reversed());
    unread.clear();
    return taken;
  }

  @Override
  public void close() {
    buffer.close();
  }
}
