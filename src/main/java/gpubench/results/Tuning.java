package gpubench.results;

import gpubench.pack.Variant;
import gpubench.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of the tuner's search for the fastest variant of one kernel.
 *
 * @param rememberedFrom the start of the earlier run that made the search, or null if this run did
 */
public record Tuning(
    String chosen, double seconds, List<Candidate> candidates, @Nullable String rememberedFrom) {
  /** Why a candidate was skipped, if the search had used up its time. */
  public static final String OUT_OF_TIME = "no time was left";

  public Tuning(String chosen, double seconds, List<Candidate> candidates) {
    this(chosen, seconds, candidates, null);
  }

  /**
   * One variant that was tried. {@code overBest} is its median ratio to the best variant so far,
   * which the first candidate lacks. A variant without a rate was {@code dropped} or {@code
   * skipped}.
   */
  public record Candidate(
      String variant,
      @Nullable Double mhashPerS,
      @Nullable Double overBest,
      boolean adopted,
      @Nullable String dropped,
      @Nullable String skipped) {}

  /** Returns the search with that candidate dropped, and the best of the others chosen. */
  public Tuning dropping(String variant, String reason) {
    List<Candidate> all = new ArrayList<>(candidates);
    all.add(new Candidate(variant, null, null, false, reason, null));
    // Each adopted candidate beat the one that was adopted before it.
    List<String> adopted = new ArrayList<>();
    for (Candidate candidate : all) {
      if (candidate.adopted) {
        adopted.add(candidate.variant);
      } else if (candidate.dropped != null) {
        adopted.remove(candidate.variant);
      }
    }
    return new Tuning(adopted.getLast(), seconds, all);
  }

  /** Returns this search as later runs get it from the run that started at that time. */
  public Tuning madeBy(Instant runStarted) {
    return new Tuning(chosen, seconds, candidates, runStarted.toString());
  }

  /** Says which variant won, out of how many, and when the search was made. */
  public String inWords() {
    long tried =
        candidates.stream()
            .filter(each -> each.skipped == null)
            .map(Candidate::variant)
            .distinct()
            .count();
    String when =
        rememberedFrom == null
            ? "in " + Text.fixed(seconds, 1) + " s"
            : "in the run of " + rememberedFrom;
    long outOfTime = candidates.stream().filter(each -> OUT_OF_TIME.equals(each.skipped)).count();
    String more =
        outOfTime == 0
            ? ""
            : "; the time ran out before "
                + outOfTime
                + " more, which a larger --tune-seconds would try";
    return chosen + ", the best of " + tried + " " + when + more;
  }

  /** Returns the variant that the search started from. */
  public String defaultVariant() {
    return candidates.getFirst().variant;
  }

  public Variant winner() {
    return Variant.parse(chosen).orElseThrow();
  }
}
