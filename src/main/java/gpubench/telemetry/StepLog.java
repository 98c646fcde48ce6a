package gpubench.telemetry;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The readings of one step, in bounded memory. A step that takes turns with others has several
 * stretches. Times are in seconds from any origin.
 */
final class StepLog {
  private static final int MAX_SAMPLES = 256;
  // Fewer readings than these may all have caught the card between two launches.
  private static final int ENOUGH_SAMPLES = 5;

  private record Moment(double seconds, Reading reading) {}

  private final String source;
  private final Reading before;
  private final Power power = new Power();
  private final Map<String, DoubleSummaryStatistics> gauges = new LinkedHashMap<>();
  private final Set<String> throttleReasons = new LinkedHashSet<>();
  private final DoubleSummaryStatistics throttled = new DoubleSummaryStatistics();
  private final Map<String, Long> samplesByUnreportedLimit = new LinkedHashMap<>();
  private List<Telemetry.Sample> series = new ArrayList<>();
  private @Nullable Integer otherProcesses;
  private @Nullable Moment stretchStart;
  private @Nullable Reading after;
  private double endedSeconds;
  private double elapsed;
  private long samples;
  private long stride = 1;

  StepLog(String source, Reading before) {
    this.source = source;
    this.before = before;
    countOthers(before);
  }

  synchronized void begin(double seconds, Reading reading) {
    stretchStart = new Moment(seconds, reading);
  }

  synchronized void add(double seconds, Reading reading) {
    if (stretchStart == null) {
      return;
    }
    elapsed = endedSeconds + seconds - stretchStart.seconds();
    power.sample(seconds - stretchStart.seconds(), reading);
    reading
        .gauges()
        .forEach(
            (name, value) ->
                gauges.computeIfAbsent(name, _ -> new DoubleSummaryStatistics()).accept(value));
    countOthers(reading);
    if (reading.throttleReasons() != null) {
      throttleReasons.addAll(reading.throttleReasons());
      throttled.accept(reading.throttleReasons().isEmpty() ? 0 : 1);
    }
    reading
        .unreportedLimits()
        .forEach(limit -> samplesByUnreportedLimit.merge(limit, 1L, Long::sum));
    if (samples++ % stride == 0) {
      series.add(
          new Telemetry.Sample(
              elapsed, reading.watts(), reading.coreMhz(), reading.memoryMhz(), reading.celsius()));
    }
    if (series.size() == MAX_SAMPLES) {
      series =
          new ArrayList<>(
              IntStream.range(0, MAX_SAMPLES / 2).mapToObj(i -> series.get(2 * i)).toList());
      stride *= 2;
    }
  }

  synchronized void end(double seconds, Reading reading) {
    Moment start = requireNonNull(stretchStart);
    // A step shorter than the sampling period has only this reading to go by.
    if (samples == 0) {
      add(seconds, reading);
    }
    countOthers(reading);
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
    Set<String> reasons = new LinkedHashSet<>(throttleReasons);
    double share = throttled.getAverage();
    for (Map.Entry<String, Long> limit : samplesByUnreportedLimit.entrySet()) {
      if (samples >= ENOUGH_SAMPLES && 2 * limit.getValue() > samples) {
        reasons.add(limit.getKey());
        share = Math.max(share, (double) limit.getValue() / samples);
      }
    }
    boolean judged = throttled.getCount() > 0 || !reasons.isEmpty();
    return new Telemetry(
        source,
        mean.map(Power.Mean::watts).orElse(null),
        mean.filter(_ -> ended && hashes > 0)
            .map(found -> found.watts() * elapsed / (hashes / 1e6))
            .orElse(null),
        mean.map(Power.Mean::from).orElse(null),
        mean.map(Power.Mean::contradiction).or(this::idleWhileTimed).orElse(null),
        judged ? !reasons.isEmpty() : null,
        judged ? share : null,
        List.copyOf(reasons),
        otherProcesses,
        unknown(),
        before,
        during,
        ended ? after : null,
        List.copyOf(series));
  }

  private Optional<String> idleWhileTimed() {
    return Optional.ofNullable(gauges.get("busy_percent"))
        .filter(busy -> elapsed >= Power.LEAST_SECONDS && busy.getMax() < Reading.BUSY_PERCENT)
        .map(_ -> "the card reads as idle while it hashes, so the sensors may be another card's");
  }

  private List<String> unknown() {
    return Stream.of(
            gauges.containsKey("core_mhz") ? "" : "clocks",
            gauges.containsKey("celsius") ? "" : "temperature",
            gauges.containsKey("watts") || before.energyCounterJoules() != null ? "" : "power",
            throttled.getCount() > 0 ? "" : "throttle reasons",
            otherProcesses != null ? "" : "other processes")
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private void countOthers(Reading reading) {
    if (reading.otherProcesses() != null) {
      otherProcesses =
          Math.max(reading.otherProcesses(), otherProcesses == null ? 0 : otherProcesses);
    }
  }
}
