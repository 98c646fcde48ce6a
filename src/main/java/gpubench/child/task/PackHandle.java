package gpubench.child.task;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Names a pack that {@code Bench.load} has sent to the child. It is valid until {@code
 * ReleasePack}, even if the child is replaced meanwhile.
 *
 * <p>A pack's tables are built when a task first needs them, and stay on the device until {@code
 * FreeTables} or {@code ReleasePack}. Several packs can have their tables there at once.
 */
public record PackHandle(long number) {
  private static final AtomicLong LATEST = new AtomicLong();

  public static PackHandle next() {
    return new PackHandle(LATEST.incrementAndGet());
  }
}
