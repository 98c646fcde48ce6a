package gpubench.telemetry;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The readings of one step, in bounded memory. Times are in seconds from any origin. */
final class StepLog {
  private static final int MAX_SAMPLES = 256;
  // An energy counter moves in steps of up to a tenth of a second.
  private static final double MIN_ENERGY_SECONDS = 1;

  private record Moment(double seconds, Reading reading) {}

  private final String source;
  private final Reading before;
  private final Moment start;
  private final Map<String, DoubleSummaryStatistics> gauges = new LinkedHashMap<>();
  private final Set<String> throttleReasons = new LinkedHashSet<>();
  private final DoubleSummaryStatistics throttled = new DoubleSummaryStatistics();
  private List<Telemetry.Sample> series = new ArrayList<>();
  private @Nullable Integer otherProcesses;
  private @Nullable Moment end;
  private long samples;
  private long stride = 1;

  StepLog(String source, Reading before, double seconds, Reading atStart) {
    this.source = source;
    this.before = before;
    start = new Moment(seconds, atStart);
    countOthers(before);
  }

  synchronized void add(double seconds, Reading reading) {
    if (end != null) {
      return;
    }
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
    if (samples++ % stride == 0) {
      series.add(
          new Telemetry.Sample(
              seconds - start.seconds(),
              reading.watts(),
              reading.coreMhz(),
              reading.memoryMhz(),
              reading.celsius()));
    }
    if (series.size() == MAX_SAMPLES) {
      series =
          new ArrayList<>(
              IntStream.range(0, MAX_SAMPLES / 2).mapToObj(i -> series.get(2 * i)).toList());
      stride *= 2;
    }
  }

  synchronized void end(double seconds, Reading reading) {
    // A step shorter than the sampling period has only this reading to go by.
    if (samples == 0) {
      add(seconds, reading);
    }
    countOthers(reading);
    end = new Moment(seconds, reading);
  }

  /** {@code hashes} is 0 where the energy went to more than one kernel. */
  synchronized Telemetry summary(long hashes) {
    Map<String, Telemetry.Range> during = new LinkedHashMap<>();
    gauges.forEach(
        (name, values) ->
            during.put(
                name, new Telemetry.Range(values.getMin(), values.getAverage(), values.getMax())));
    double seconds = end == null ? 0 : end.seconds() - start.seconds();
    Optional<Double> counted =
        countedJoules().filter(_ -> seconds >= MIN_ENERGY_SECONDS).map(joules -> joules / seconds);
    Optional<Double> watts =
        counted.or(() -> Optional.ofNullable(during.get("watts")).map(Telemetry.Range::mean));
    boolean judged = throttled.getCount() > 0;
    return new Telemetry(
        source,
        watts.orElse(null),
        watts
            .filter(_ -> seconds >= MIN_ENERGY_SECONDS && hashes > 0)
            .map(mean -> mean * seconds / (hashes / 1e6))
            .orElse(null),
        watts.map(_ -> counted.isPresent() ? "energy counter" : "power samples").orElse(null),
        judged ? throttled.getSum() > 0 : null,
        judged ? throttled.getAverage() : null,
        List.copyOf(throttleReasons),
        otherProcesses,
        before,
        during,
        end == null ? null : end.reading(),
        List.copyOf(series));
  }

  private Optional<Double> countedJoules() {
    Double first = start.reading().energyCounterJoules();
    Double last = end == null ? null : end.reading().energyCounterJoules();
    return first != null && last != null && last > first
        ? Optional.of(last - first)
        : Optional.empty();
  }

  private void countOthers(Reading reading) {
    if (reading.otherProcesses() != null) {
      otherProcesses =
          Math.max(reading.otherProcesses(), otherProcesses == null ? 0 : otherProcesses);
    }
  }
}
