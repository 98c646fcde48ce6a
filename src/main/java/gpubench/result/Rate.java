package gpubench.result;

import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.telemetry.Telemetry;
import gpubench.text.Text;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step's figures, which exist only once its sampled hashes have proved right. {@code
 * checkedWords} counts the stored words that proved right after the step, and {@code
 * messageSeconds} is the time that writing a custom pack's messages took beside {@code seconds}.
 * {@code unverified} says why a custom pack's hashes could not be checked, {@code partlyIdle} why
 * the launches did not fill the device, and {@code caveat} what else a reader should know.
 */
public record Rate(
    int datasetMib,
    long hashes,
    double seconds,
    @Nullable Double messageSeconds,
    double mhashPerS,
    double wallMhashPerS,
    int checkedHashes,
    long checkedWords,
    @Nullable String checkedBy,
    @Nullable Double errorBound,
    long batches,
    int batchNonces,
    String firstNonce,
    @Nullable Statistics statistics,
    TimeSeries.Points series,
    @Nullable Telemetry telemetry,
    @Nullable String unverified,
    @Nullable String caveat,
    @Nullable String partlyIdle,
    @Nullable Outcome<Ceiling> ceiling) {

  public static final String BY_REFERENCE = "reference";
  public static final String BY_VECTORS = "vectors";

  /** Returns the outcome's rate, unless it has none or a stored file lacks it. */
  public static Optional<Rate> of(Outcome<Rate> outcome) {
    return outcome.figures().filter(rate -> rate.mhashPerS > 0);
  }

  /** Returns what must follow any figure that is drawn from these rates. */
  public static String mark(Rate... rates) {
    return Stream.of(rates).allMatch(rate -> rate.unverified == null) ? "" : "(unverified)";
  }

  public Rate with(@Nullable Telemetry sensors, @Nullable Outcome<Ceiling> probed) {
    return new Rate(
        datasetMib,
        hashes,
        seconds,
        messageSeconds,
        mhashPerS,
        wallMhashPerS,
        checkedHashes,
        checkedWords,
        checkedBy,
        errorBound,
        batches,
        batchNonces,
        firstNonce,
        statistics,
        series,
        sensors,
        unverified,
        caveat,
        partlyIdle,
        probed);
  }

  public Optional<Ceiling> probed() {
    return Optional.ofNullable(ceiling).flatMap(Outcome::figures);
  }

  /** Returns the spread, which takes two batches. */
  public Optional<Statistics> spread() {
    return Optional.ofNullable(statistics).filter(spread -> spread.points() > 0);
  }

  public String text() {
    return Text.rate(mhashPerS) + mark(this);
  }

  /** Says in a sentence what its hashes rest on, unless an earlier release measured it. */
  public Optional<String> basis() {
    return Optional.ofNullable(checkedBy)
        .map(
            _ ->
                errorBound == null
                    ? "It rests on the pack's vectors alone, since there is no reference: a kernel"
                        + " that is right only near them would pass."
                    : String.format(
                        "The CPU reference recomputed %s of its hashes, which would catch an error"
                            + " in %s%% of them.",
                        checkedHashes, Text.figure(100 * errorBound, 0)));
  }

  /** Says what stands behind it. */
  public String checks() {
    return (unverified != null
            ? "unverified: " + unverified
            : checkedHashes
                + " hashes"
                + (checkedWords == 0 ? "" : " and " + checkedWords + " stored words")
                + " checked"
                + (checkedBy == null ? "" : " by the " + checkedBy))
        + (caveat == null ? "" : "; " + caveat);
  }
}
