package gpubench.results;

import gpubench.text.Text;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A reason to trust a step's figures less. {@code kind} is one of {@link Kind}'s words, or one of a
 * later release.
 */
public record Doubt(String kind, String step, String message) {
  /** The step of a doubt about every figure. */
  public static final String ALL = "all";

  /** What a doubt is about. */
  public enum Kind {
    DOUBTFUL,
    UNVERIFIED,
    SHARED,
    THROTTLED,
    UNDERFILLED,
    RESIZED,
    CEILING,
    PAUSED,
    TIMER,
    SENSORS,
    DRIFT,
    INTERVAL,
    PRECISION,
    WARMING,
    TUNING,
    PROGRAM,
    MISSING;

    public Doubt about(String step, String message) {
      return new Doubt(Text.word(this), step, message);
    }
  }

  public boolean is(Kind other) {
    return kind.equals(Text.word(other));
  }

  /** Whether the rates are real, but less than the card could give. The row names such doubts. */
  public boolean lowersRates() {
    return Stream.of(Kind.SHARED, Kind.THROTTLED, Kind.UNDERFILLED).anyMatch(this::is);
  }

  /** Returns each kind once, as "shared, drift". */
  public static String kinds(Stream<Doubt> doubts) {
    return doubts.map(Doubt::kind).distinct().collect(Collectors.joining(", "));
  }
}
