package gpubench.system;

import gpubench.system.error.UnavailableException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Marks the calls into libraries and programs that gpubench can do without, such as NVML or a spare
 * compiler.
 *
 * <p>The child JVM cannot survive a crash or a hang in native code. So it tells the parent whenever
 * it enters or leaves such a part. If the child is lost inside one, the parent starts another
 * child, in which calls to that part fail at once:
 *
 * <pre>{@code
 * Reading reading = OptionalParts.call(OptionalParts.NVML, this::readSensors);
 * }</pre>
 */
public final class OptionalParts {
  public static final String NVML = "NVML";

  /** Tells the parent that a thread has entered or left a part. */
  public interface Watcher {
    void inside(String part, boolean entered, boolean slow);
  }

  private static volatile Map<String, String> leftOut = Map.of();
  private static volatile Watcher watcher = (_, _, _) -> {};

  private OptionalParts() {}

  /** Sets up a new child. {@code whyByPart} has the reason for each part that is left out. */
  public static void watch(Map<String, String> whyByPart, Watcher parent) {
    leftOut = whyByPart;
    watcher = parent;
  }

  /** Does the work, or throws {@link UnavailableException} if the part has been left out. */
  public static <T> T call(String part, Supplier<T> work) {
    return watched(part, false, work);
  }

  /** As {@link #call}, for work that may take longer than usual without having hung. */
  public static <T> T callSlow(String part, Supplier<T> work) {
    return watched(part, true, work);
  }

  private static <T> T watched(String part, boolean slow, Supplier<T> work) {
    if (leftOut.containsKey(part)) {
      throw new UnavailableException(leftOut.get(part));
    }
    watcher.inside(part, true, slow);
    try {
      return work.get();
    } finally {
      watcher.inside(part, false, slow);
    }
  }

  public static Optional<String> whyLeftOut(String part) {
    return Optional.ofNullable(leftOut.get(part));
  }
}
