package gpubench.system;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where work reports what it is doing. Results never go here. */
public interface Progress {
  /** A line for the user. */
  void note(String line);

  /** A line for the run's log alone. */
  void detail(String line);

  /** The state of a step in hand; the next one replaces it. */
  void working(Activity activity);

  /** Longer than this without a call of {@link #working} means that what is awaited has hung. */
  default void expect(Awaited awaited, int withinSeconds) {}

  /** Says which of a user's kernels a fault would most likely come from, or "" for none. */
  default void suspect(String sentence) {}

  /** Does long work that needs no device, which others may use meanwhile. */
  default <T> T onTheHost(Supplier<T> work) {
    return work.get();
  }

  /** The rate is provisional: its hashes are checked when the step ends. */
  record Activity(String step, @Nullable Double mhashPerS, @Nullable Double secondsLeft) {
    public static Activity of(String step) {
      return new Activity(step, null, null);
    }
  }
}
