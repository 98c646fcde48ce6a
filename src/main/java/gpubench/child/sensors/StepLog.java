package gpubench.child.sensors;

import static gpubench.text.Text.fixed;
import static java.util.Objects.requireNonNull;

import gpubench.results.Reading;
import gpubench.results.Telemetry;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the readings of one step, and sums them up as its {@link Telemetry}. A <i>stretch</i> is
 * an unbroken period of timed work; a step that takes turns with other steps has several. The
 * series for the plot is thinned out as it grows, so memory stays bounded. Times are in seconds
 * from any origin.
 */
final class StepLog {
  private static final int MAX_SAMPLES = 256;

  private record Moment(double seconds, Reading reading) {}

  private final String source;
  private final Reading before;
  private final Power power = new Power();
  private final Map<String, DoubleSummaryStatistics> gauges = new LinkedHashMap<>();
  private final Spells spells;
  private final Set<String> lasting = new HashSet<>();
  private final Slowdowns slowdowns = new Slowdowns();
  private final Spells.Tally sharing = new Spells.Tally();
  private boolean driverGaveReasons;
  private final List<Telemetry.Sample> series = new ArrayList<>();
  private @Nullable Integer mostOtherProcesses;
  private @Nullable Moment stretchStart;
  private @Nullable Reading after;
  private double endedSeconds;
  private double elapsed;
  private long samples;
  private long stride = 1;

  StepLog(String source, Reading before, Spells spells) {
    this.source = source;
    this.before = before;
    this.spells = spells;
  }

  synchronized void begin(double seconds, Reading reading) {
    stretchStart = new Moment(seconds, reading);
    slowdowns.beginStretch();
    spells.add(seconds, reading);
  }

  synchronized void add(double seconds, Reading reading) {
    if (stretchStart == null) {
      return;
    }
    elapsed = endedSeconds + seconds - stretchStart.seconds();
    power.sample(seconds - stretchStart.seconds(), reading);
    for (Map.Entry<String, Double> gauge : reading.gauges().entrySet()) {
      var values = gauges.computeIfAbsent(gauge.getKey(), _ -> new DoubleSummaryStatistics());
      values.accept(gauge.getValue());
    }
    countOthers(reading);
    driverGaveReasons |= reading.throttleReasons() != null;
    slowdowns.add(seconds - stretchStart.seconds(), reading);
    lasting.addAll(spells.add(seconds, reading));
    if (samples++ % stride == 0) {
      series.add(
          new Telemetry.Sample(
              elapsed, reading.watts(), reading.coreMhz(), reading.memoryMhz(), reading.celsius()));
    }
    if (series.size() == MAX_SAMPLES) {
      for (int i = MAX_SAMPLES - 1; i > 0; i -= 2) {
        series.remove(i);
      }
      stride *= 2;
    }
  }

  synchronized void end(double seconds, Reading reading) {
    Moment start = requireNonNull(stretchStart);
    // A step shorter than the sampling period has only this reading to go by.
    if (samples == 0) {
      add(seconds, reading);
    } else {
      lasting.addAll(spells.add(seconds, reading));
    }
    lasting.addAll(spells.neverAbsent());
    power.addStretch(start.reading(), reading);
    endedSeconds += seconds - start.seconds();
    elapsed = endedSeconds;
    stretchStart = null;
    after = reading;
  }

  /** {@code hashes} is 0 where the energy went to more than one kernel. */
  synchronized Telemetry summary(long hashes) {
    Map<String, Telemetry.Range> during = new LinkedHashMap<>();
    gauges.forEach(
        (name, values) ->
            during.put(
                name, new Telemetry.Range(values.getMin(), values.getAverage(), values.getMax())));
    boolean ended = stretchStart == null;
    Optional<Power.Mean> mean = power.mean(elapsed, ended);
    Double watts = mean.map(Power.Mean::watts).orElse(null);
    Map<String, Double> causes = slowdowns.causes(lasting);
    boolean judged = driverGaveReasons || !causes.isEmpty();
    return new Telemetry(
        source,
        watts,
        watts != null && ended && hashes > 0 ? watts * elapsed / (hashes / 1e6) : null,
        mean.map(Power.Mean::from).orElse(null),
        mean.map(Power.Mean::contradiction).orElse(idleWhileTimed()),
        judged ? !causes.isEmpty() : null,
        judged ? causes.values().stream().reduce(0.0, Math::max) : null,
        List.copyOf(causes.keySet()),
        slowdowns.shareAtDefaultLimit(lasting),
        sustainedOtherProcesses(),
        unknown(),
        before,
        during,
        ended ? after : null,
        List.copyOf(series));
  }

  private @Nullable String idleWhileTimed() {
    DoubleSummaryStatistics busy = gauges.get("busy_percent");
    return busy != null && elapsed >= Power.LEAST_SECONDS && busy.getMax() < Reading.BUSY_PERCENT
        ? "the card reads as idle while it hashes, so the sensors may be another card's"
        : null;
  }

  private List<String> unknown() {
    return Stream.of(
            gauges.containsKey("core_mhz") ? "" : "clocks",
            gauges.containsKey("celsius") ? "" : "temperature",
            gauges.containsKey("watts") || before.energyCounterJoules() != null ? "" : "power",
            driverGaveReasons ? "" : "throttle reasons",
            mostOtherProcesses != null ? "" : "other processes")
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private void countOthers(Reading reading) {
    Integer others = reading.otherProcesses();
    if (others != null) {
      sharing.add(others > 0 ? Set.of(Spells.OTHER_PROCESS) : Set.of());
      mostOtherProcesses = Math.max(others, Objects.requireNonNullElse(mostOtherProcesses, 0));
    }
  }

  /** Returns the number of other processes. One that was there only briefly counts as none. */
  private @Nullable Integer sustainedOtherProcesses() {
    if (mostOtherProcesses == null) {
      return null;
    }
    return sharing.sustained(lasting).isEmpty() ? 0 : mostOtherProcesses;
  }

  /**
   * Works out a step's mean power. It prefers the card's energy counter, and checks that against
   * the mean of the power samples.
   */
  private static final class Power {
    // NVML's power is a mean over a second, and its counter moves in steps of up to a tenth of one.
    static final double LEAST_SECONDS = 3;
    private static final double LAG_SECONDS = 1;
    private static final double TOLERANCE = 1.15;
    private static final int LEAST_SAMPLES = 5;

    /** {@code contradiction} says which readings cannot both be right. */
    record Mean(double watts, String from, @Nullable String contradiction) {}

    private final DoubleSummaryStatistics samples = new DoubleSummaryStatistics();
    private @Nullable Double joules = 0.0;
    private double limitWatts;

    void sample(double secondsIntoTheStretch, Reading reading) {
      if (reading.watts() != null && secondsIntoTheStretch >= LAG_SECONDS) {
        samples.accept(reading.watts());
      }
      limitWatts = Math.max(limitWatts, Objects.requireNonNullElse(reading.powerLimitWatts(), 0.0));
    }

    void addStretch(Reading first, Reading last) {
      Double before = first.energyCounterJoules();
      Double after = last.energyCounterJoules();
      joules = joules == null || before == null || after == null ? null : joules + after - before;
    }

    /**
     * Returns the mean over all stretches, which together took {@code seconds}. The energy counter
     * is used only once they have {@code ended}.
     */
    Optional<Mean> mean(double seconds, boolean ended) {
      Double counted = ended && joules != null ? joules / seconds : null;
      boolean sampled = samples.getCount() >= LEAST_SAMPLES;
      double average = samples.getAverage();
      if (seconds < LEAST_SECONDS) {
        return Optional.empty();
      }
      if (sampled
          && counted != null
          && (counted > TOLERANCE * average || average > TOLERANCE * counted)) {
        String counter = "the energy counter gives " + fixed(counted, 0) + " W";
        String contradiction = counter + " and the power samples " + fixed(average, 0) + " W";
        return Optional.of(new Mean(average, "power samples", contradiction));
      }
      if (counted != null && counted > 0) {
        return Optional.of(withinTheLimit(counted, "energy counter"));
      }
      return sampled ? Optional.of(withinTheLimit(average, "power samples")) : Optional.empty();
    }

    private Mean withinTheLimit(double watts, String from) {
      if (limitWatts == 0 || watts <= TOLERANCE * limitWatts) {
        return new Mean(watts, from, null);
      }
      String draw = "the card draws " + fixed(watts, 0) + " W by the " + from;
      return new Mean(watts, from, draw + ", with a limit of " + fixed(limitWatts, 0) + " W");
    }
  }
}
