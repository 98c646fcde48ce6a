package gpubench.result;

import gpubench.pack.Variant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A search for one kernel's fastest variant. */
public record Tuning(String chosen, double seconds, List<Candidate> candidates) {
  /**
   * One variant: its rate and its median ratio to the best before it, or else why it has none. The
   * first is the default, which has no ratio.
   */
  public record Candidate(
      String variant,
      @Nullable Double mhashPerS,
      @Nullable Double overBest,
      boolean adopted,
      @Nullable String dropped,
      @Nullable String skipped) {}

  public Variant winner() {
    return Variant.parse(chosen).orElseThrow();
  }
}
