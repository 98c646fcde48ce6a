package gpubench.system;

import gpubench.system.error.UnavailableException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Marks the calls into libraries and programs that gpubench can do without. A process cannot
 * survive a crash in one, so its parent watches, and starts it again with that part left out.
 */
public final class OptionalParts {
  public static final String NVML = "NVML";

  /** Tells the parent where this process is. */
  public interface Watcher {
    void inside(String part, boolean entered, boolean slow);
  }

  private static volatile Map<String, String> leftOut = Map.of();
  private static volatile Watcher watcher = (_, _, _) -> {};

  private OptionalParts() {}

  /** {@code whyByPart} says what each part that must not be called has done. */
  public static void watch(Map<String, String> whyByPart, Watcher parent) {
    leftOut = whyByPart;
    watcher = parent;
  }

  /** Fails as {@code UNAVAILABLE} if the part has been left out. */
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
