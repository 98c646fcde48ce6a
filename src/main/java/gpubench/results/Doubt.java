package gpubench.results;

import gpubench.text.Text;
import java.util.stream.Stream;

/**
 * A reason to trust a step's figures less, which is printed as a warning. {@code kind} is a string
 * and not a {@link Kind}, so that the kinds of a later release can be read.
 */
public record Doubt(String kind, String step, String message) implements Description.Part {
  /** The {@code step} of a doubt that affects every figure. */
  public static final String ALL = "all";

  /** What a doubt is about. docs/results.md explains each kind. */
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

  /** Whether the rates are real, but lower than the card could reach. */
  public boolean lowersRates() {
    return Stream.of(Kind.SHARED, Kind.THROTTLED, Kind.UNDERFILLED).anyMatch(this::is);
  }

  public boolean affectsTheRawRate() {
    return step.equals(MainRate.NAME) || step.equals(ALL);
  }
}
