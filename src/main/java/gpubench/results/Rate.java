package gpubench.results;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.pack.recipe.MemoryKind;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A measured hash rate of one kernel at one dataset size, with the evidence for it.
 *
 * <p>The child JVM makes a rate only after a sample of the timed hashes has proved right. A rate
 * whose hashes could not be checked, or that another measurement contradicts, has a <i>mark</i>.
 * The mark follows every figure that is derived from the rate, as in "4.31(doubtful) Mhash/s", and
 * a marked rate is never ranked. In result.json the fields of the four groups lie side by side.
 *
 * @param statistics how the rate varied between batches, or null if there was only one batch
 * @param ceiling what the probe measured in turns with the kernel. The raw run's ceiling and
 *     telemetry are stored in {@link MainRate}.
 */
public record Rate(
    int datasetMib,
    @JsonUnwrapped Timing timing,
    @JsonUnwrapped Checks checks,
    @JsonUnwrapped Launches launches,
    @Nullable Statistics statistics,
    TimeSeries.Points series,
    @Nullable Telemetry telemetry,
    @JsonUnwrapped Caveats caveats,
    @Nullable Outcome<Ceiling> ceiling) {
  /** The assumed error of a single batch. On a shared host, two batches differ by this factor. */
  public static final double ERROR_OF_ONE_BATCH = 1.5;

  private static final double MARGIN_OF_A_RANGE = 1.25;
  private static final int LEAST_POINTS_FOR_A_RANGE = 3;
  public static final String DOUBTFUL = "(doubtful)";
  public static final String UNVERIFIED = "(unverified)";
  public static final String BY_REFERENCE = "reference";
  public static final String BY_VECTORS = "vectors";
  // For these two reasons, the warning about an unverified rate also names a fix.
  public static final String NO_REFERENCE =
      "the pack has no reference, and no vectors at this size";
  public static final String REFERENCE_DOES_NOT_RUN =
      "the pack's reference does not run here, and the pack has no vectors at this size";

  /**
   * The work that was done, and how long it took by the device's event timer.
   *
   * @param messageSeconds the time to write a custom pack's messages, which {@code seconds} omits
   * @param stages how the time divides among the kernels, for a hash that has several
   */
  public record Timing(
      long hashes,
      double seconds,
      @Nullable Double messageSeconds,
      @Nullable List<Stage> stages,
      double mhashPerS,
      double wallMhashPerS) {}

  /** One kernel of a hash that has several, and its share of their time. */
  public record Stage(String entry, double share) {}

  /**
   * How the timed hashes were checked.
   *
   * @param checkedWords how many words of the pack's tables were found intact after the timing
   * @param checkedBy {@link #BY_REFERENCE} or {@link #BY_VECTORS}
   * @param errorBound the share of wrong hashes that the sample would reveal with 95% confidence
   */
  public record Checks(
      int checkedHashes,
      long checkedWords,
      @Nullable String checkedBy,
      @Nullable Double errorBound) {}

  /** How the work was launched. Only a hash with memory of its own has {@code inFlight}. */
  public record Launches(
      long batches, int batchNonces, @Nullable InFlight inFlight, String firstNonce) {}

  /**
   * How many hashes with memory of their own the device holds at once.
   *
   * @param bytesEach the device memory for one hash. A variant may need less than the hash's size.
   * @param limitedByMemory whether the device had no room for more hashes
   */
  public record InFlight(int hashes, long bytesEach, boolean limitedByMemory) {
    public String inWords() {
      String each = Text.figure(bytesEach / (double) (1 << 20), 1);
      return "%s hashes were in flight, with %s MiB each; memory %s that number"
          .formatted(hashes, each, limitedByMemory ? "limited" : "did not limit");
    }
  }

  /**
   * Reasons to trust the rate less. Each is null where it does not apply.
   *
   * @param unverified why the hashes could not be checked
   * @param doubtful which other measurement contradicts the rate
   * @param caveat how the measured hash differs from the real proof of work
   * @param partlyIdle why the launches did not fill the device
   */
  public record Caveats(
      @Nullable String unverified,
      @Nullable String doubtful,
      @Nullable LeftOut leftOut,
      @Nullable String caveat,
      @Nullable String partlyIdle) {}

  /** The launches not counted, because the process was paused or their times were impossible. */
  public record LeftOut(long paused, long impossible) {}

  /** Returns the outcome's rate, unless it has none or a stored file lacks the figure. */
  public static Optional<Rate> of(Outcome<Rate> outcome) {
    return outcome.figures().filter(rate -> rate.mhashPerS() > 0);
  }

  /** Returns the mark for a figure that is derived from these rates, or "" if all are trusted. */
  public static String mark(Rate... rates) {
    return (Stream.of(rates).allMatch(rate -> rate.caveats.unverified == null) ? "" : UNVERIFIED)
        + (Stream.of(rates).allMatch(rate -> rate.caveats.doubtful == null) ? "" : DOUBTFUL);
  }

  /** Whether the rate has no mark, so that it may be ranked and conclusions drawn from it. */
  public boolean isTrusted() {
    return mark(this).isEmpty();
  }

  public double mhashPerS() {
    return timing.mhashPerS;
  }

  public @Nullable InFlight inFlight() {
    return launches.inFlight;
  }

  /** Whether each hash fills memory of its own, instead of reading a shared dataset. */
  public boolean usesPerHashMemory() {
    return inFlight() != null;
  }

  public Rate with(@Nullable Telemetry sensors, @Nullable Outcome<Ceiling> probed) {
    return new Rate(
        datasetMib, timing, checks, launches, statistics, series, sensors, caveats, probed);
  }

  /** Returns the ceiling, if the probe measured one. */
  public Optional<Ceiling> probed() {
    return Optional.ofNullable(ceiling).flatMap(Outcome::figures);
  }

  /** Returns the statistics, which need at least two batches. */
  public Optional<Statistics> spread() {
    return Optional.ofNullable(statistics).filter(spread -> spread.points() > 0);
  }

  /** Returns the statistics if their 95% confidence interval is narrow enough to be useful. */
  public Optional<Statistics> interval() {
    return spread().filter(spread -> spread.ci95Relative() <= Statistics.WIDEST_USEFUL_INTERVAL);
  }

  /** Returns "95% interval 2.57 to 2.71", or says why there is no interval. */
  public String intervalInWords() {
    Statistics spread = spread().orElse(null);
    if (spread == null) {
      return "too few batches for an interval";
    }
    String usual = range(spread.p5MhashPerS(), spread.p95MhashPerS());
    String none =
        "no useful interval: most of its " + launches.batches + " batches ran at " + usual;
    return intervalEnds().map("95% interval "::concat).orElse(none);
  }

  /** Returns "2.57 to 2.71" in this rate's unit, if it has a useful interval. */
  public Optional<String> intervalEnds() {
    return interval().map(spread -> range(spread.ci95LowMhashPerS(), spread.ci95HighMhashPerS()));
  }

  private String range(double lowMhashPerS, double highMhashPerS) {
    return unit().number(lowMhashPerS) + " to " + unit().number(highMhashPerS);
  }

  /**
   * Whether this rate is higher than the other, and their confidence intervals do not overlap. This
   * strict test is used where one pair is picked from many rates, or a conclusion is drawn.
   */
  public boolean isClearlyAbove(Rate other) {
    return Math.log(mhashPerS() / other.mhashPerS()) > noise() + other.noise();
  }

  /** Whether a ratio between figures of two rates is significant at 95%. This is less strict. */
  public boolean exceedsTheNoise(double ratio, Rate other) {
    return Math.abs(Math.log(ratio)) > Math.hypot(noise(), other.noise());
  }

  /**
   * Returns the half-width of the rate's 95% confidence interval, on a logarithmic scale. With few
   * batches that interval can be far wider than the range of the batches' own rates, so it is
   * limited to that range plus a margin.
   */
  public double noise() {
    Statistics spread = spread().orElse(null);
    if (spread == null) {
      return Math.log(ERROR_OF_ONE_BATCH);
    }
    if (spread.points() < LEAST_POINTS_FOR_A_RANGE || spread.p5MhashPerS() <= 0) {
      return spread.ci95Relative();
    }
    double range = Math.log(spread.p95MhashPerS() / spread.p5MhashPerS());
    return Math.min(spread.ci95Relative(), (range + Math.log(MARGIN_OF_A_RANGE)) / 2);
  }

  /** Returns the number of Mhash/s with any mark, as results.md shows it. */
  public String text() {
    return Text.rate(mhashPerS()) + mark(this);
  }

  /** Returns the unit for sentences. A hash with memory of its own may be too slow for Mhash/s. */
  public HashUnit unit() {
    return usesPerHashMemory() ? HashUnit.readable(mhashPerS()) : commonUnit();
  }

  /** Returns the unit for tables and charts, which is the same for all rates of a hash. */
  public HashUnit commonUnit() {
    return (usesPerHashMemory() ? MemoryKind.PER_HASH : MemoryKind.SHARED_DATASET).rateUnit();
  }

  /** Returns "31.2 hash/s", with any mark after the number. */
  public String inWords() {
    return unit().number(mhashPerS()) + mark(this) + " " + unit().perSecond();
  }

  /** Says how the rate was checked, as "512 hashes checked by the reference". */
  public String checksInWords() {
    String caveat = caveats.caveat == null ? "" : "; " + caveats.caveat;
    if (caveats.unverified != null) {
      return "unverified: " + caveats.unverified + caveat;
    }
    String words = checks.checkedWords == 0 ? "" : " and " + checks.checkedWords + " stored words";
    String checker = checks.checkedBy == null ? "" : " by the " + checks.checkedBy;
    return checks.checkedHashes + " hashes" + words + " checked" + checker + caveat;
  }
}
