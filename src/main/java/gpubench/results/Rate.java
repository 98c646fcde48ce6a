package gpubench.results;

import gpubench.pack.recipe.MemoryKind;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step's figures, which exist only once its sampled hashes have proved right. {@code
 * checkedWords} counts the stored words that proved right after the step, and {@code
 * messageSeconds} is the time that writing a custom pack's messages took beside {@code seconds}.
 * {@code unverified} says why a custom pack's hashes could not be checked, {@code doubtful} what in
 * the run contradicts the rate, {@code partlyIdle} why the launches did not fill the device, and
 * {@code caveat} what else a reader should know.
 */
public record Rate(
    int datasetMib,
    long hashes,
    double seconds,
    @Nullable Double messageSeconds,
    @Nullable List<Stage> stages,
    double mhashPerS,
    double wallMhashPerS,
    int checkedHashes,
    long checkedWords,
    @Nullable String checkedBy,
    @Nullable Double errorBound,
    long batches,
    int batchNonces,
    @Nullable InFlight inFlight,
    String firstNonce,
    @Nullable Statistics statistics,
    TimeSeries.Points series,
    @Nullable Telemetry telemetry,
    @Nullable String unverified,
    @Nullable String doubtful,
    @Nullable LeftOut leftOut,
    @Nullable String caveat,
    @Nullable String partlyIdle,
    @Nullable Outcome<Ceiling> ceiling) {

  // One batch has no spread, and on a shared host two such differ by up to a half.
  public static final double SWING_OF_ONE_BATCH = 1.5;
  private static final double MARGIN_OF_A_RANGE = 1.25;
  private static final int LEAST_POINTS_FOR_A_RANGE = 3;

  public static final String DOUBTFUL = "(doubtful)";
  public static final String UNVERIFIED = "(unverified)";
  public static final String BY_REFERENCE = "reference";
  public static final String BY_VECTORS = "vectors";

  // The reasons for an unverified rate that have a fix of their own.
  public static final String NO_REFERENCE =
      "the pack has no reference, and no vectors at this size";
  public static final String REFERENCE_DOES_NOT_RUN =
      "the pack's reference does not run here, and the pack has no vectors at this size";

  /**
   * The launches that do not count: those that a pause of the process took in, and those with
   * impossible times.
   */
  public record LeftOut(long paused, long impossible) {}

  /** The hashes whose own memory the device held at once, and whether it had room for no more. */
  public record InFlight(int hashes, long bytesEach, boolean limitedByMemory) {
    public String inWords() {
      return String.format(
          "%s hashes were in flight, with %s MiB each; memory %s that number",
          hashes,
          Text.figure(bytesEach / (double) (1 << 20), 1),
          limitedByMemory ? "limited" : "did not limit");
    }
  }

  /** One of the kernels of a hash that has several, and its share of their time. */
  public record Stage(String entry, double share) {}

  /** Returns the outcome's rate, unless it has none or a stored file lacks it. */
  public static Optional<Rate> of(Outcome<Rate> outcome) {
    return outcome.figures().filter(rate -> rate.mhashPerS > 0);
  }

  /** Returns what must follow any figure that is drawn from these rates. */
  public static String mark(Rate... rates) {
    return (Stream.of(rates).allMatch(rate -> rate.unverified == null) ? "" : UNVERIFIED)
        + (Stream.of(rates).allMatch(rate -> rate.whyDoubtful().isEmpty()) ? "" : DOUBTFUL);
  }

  /** Whether it may be ranked, and a verdict drawn from it. */
  public boolean isTrusted() {
    return mark(this).isEmpty();
  }

  /**
   * The first release stored no such reason, so its rates are judged by the figures that it did.
   */
  public Optional<String> whyDoubtful() {
    if (doubtful != null || checkedBy != null || unverified != null) {
      return Optional.ofNullable(doubtful);
    }
    double deviceSeconds = seconds + Objects.requireNonNullElse(messageSeconds, 0.0);
    double wallSeconds = wallMhashPerS > 0 ? hashes / 1e6 / wallMhashPerS : 0;
    return wallSeconds > 2 * deviceSeconds + 1 + batches / 1e3
        ? Optional.of("the wall clock gives " + Text.rate(wallMhashPerS) + " Mhash/s")
        : probed().flatMap(Ceiling::contradiction);
  }

  public Rate with(@Nullable Telemetry sensors, @Nullable Outcome<Ceiling> probed) {
    return new Rate(
        datasetMib,
        hashes,
        seconds,
        messageSeconds,
        stages,
        mhashPerS,
        wallMhashPerS,
        checkedHashes,
        checkedWords,
        checkedBy,
        errorBound,
        batches,
        batchNonces,
        inFlight,
        firstNonce,
        statistics,
        series,
        sensors,
        unverified,
        doubtful,
        leftOut,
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

  /** Returns the spread if its 95% interval is narrow enough to mean something. */
  public Optional<Statistics> interval() {
    return spread().filter(spread -> spread.ci95Relative() <= Statistics.WIDEST_USEFUL_INTERVAL);
  }

  /** As "95% interval 2.57 to 2.71", or else why there is none. */
  public String intervalInWords() {
    Statistics spread = spread().orElse(null);
    if (spread == null) {
      return "too few batches for an interval";
    }
    if (interval().isEmpty()) {
      return String.format(
          "no useful interval: most of its %s batches ran at %s to %s",
          batches, unit().number(spread.p5MhashPerS()), unit().number(spread.p95MhashPerS()));
    }
    return String.format(
        "95%% interval %s to %s",
        unit().number(spread.ci95LowMhashPerS()), unit().number(spread.ci95HighMhashPerS()));
  }

  /** Whether it is the higher of the two by more than noise. */
  public boolean isClearlyAbove(Rate other) {
    return Math.log(mhashPerS / other.mhashPerS) > noise() + other.noise();
  }

  /**
   * Returns how far off the rate may be, on a logarithmic scale. That is the half-width of its 95%
   * interval. The interval of a few batches can be far wider than the batches lie apart, so it is
   * cut to their own range, with a margin.
   */
  public double noise() {
    Statistics spread = spread().orElse(null);
    if (spread == null) {
      return Math.log(SWING_OF_ONE_BATCH);
    }
    if (spread.points() < LEAST_POINTS_FOR_A_RANGE || spread.p5MhashPerS() <= 0) {
      return spread.ci95Relative();
    }
    double range = Math.log(spread.p95MhashPerS() / spread.p5MhashPerS());
    return Math.min(spread.ci95Relative(), (range + Math.log(MARGIN_OF_A_RANGE)) / 2);
  }

  public String text() {
    return Text.rate(mhashPerS) + mark(this);
  }

  /** Returns its unit in a sentence. A hash with memory of its own may be too slow for millions. */
  public HashUnit unit() {
    return usesPerHashMemory() ? HashUnit.readable(mhashPerS) : commonUnit();
  }

  /** Returns its unit in tables and charts, which is the same for all rates of a hash. */
  public HashUnit commonUnit() {
    return (usesPerHashMemory() ? MemoryKind.PER_HASH : MemoryKind.SHARED_DATASET).rateUnit();
  }

  /** Whether each hash fills its own memory, so that the rate's size is the memory of one hash. */
  public boolean usesPerHashMemory() {
    return inFlight != null;
  }

  /** As "31.2 hash/s", with any mark after the number. */
  public String inWords() {
    return unit().number(mhashPerS) + mark(this) + " " + unit().perSecond();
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

  public Optional<String> stagesInWords() {
    return Optional.ofNullable(stages)
        .map(
            all ->
                all.stream()
                    .map(stage -> stage.entry() + " " + Text.fixed(100 * stage.share(), 1) + "%")
                    .collect(Collectors.joining(", ", "Its time goes to ", ".")));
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
