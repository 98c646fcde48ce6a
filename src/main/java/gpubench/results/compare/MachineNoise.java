package gpubench.results.compare;

import gpubench.results.Ceiling;
import gpubench.results.Description;
import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.Tag;
import gpubench.stats.Statistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how much of a figure's change between two runs the machine's own variation could
 * explain. A rate's confidence interval cannot reveal a slow period that lasts as long as its step,
 * but the rest of the run can. All distances here are on a logarithmic scale.
 */
final class MachineNoise {
  /** A larger difference between two timings is a change of conditions, and not noise. */
  private static final double MOST = Math.log(2.5);

  private static final int STRETCHES = 10;

  /** A short run has not seen the machine's fastest or slowest moment, so its range is widened. */
  private static final double WIDENING = 1.25;

  /** How far the true change of a speed may lie below and above the measured change. */
  record Margin(double below, double above) {
    static Margin eitherWay(double distance) {
      return new Margin(distance, distance);
    }

    /** Returns the margin that cancels a known change of the machine's speed. */
    static Margin undoing(double change) {
      return new Margin(Math.max(0, change), Math.max(0, -change));
    }

    Margin plus(Margin other) {
      return new Margin(below + other.below, above + other.above);
    }
  }

  /** How much slower and faster than its raw rate the machine was at times during one run. */
  private record SpeedRange(double slower, double faster) {}

  private final Margin withinTheRuns;
  private final double betweenRuns;
  private final @Nullable Double rawProbeChange;

  MachineNoise(Run base, Run later, @Nullable Control control) {
    SpeedRange before = speedRange(base);
    SpeedRange after = speedRange(later);
    // A healthy GPU is steady. If it is unsteady in only one run, as when it overheats, that is a
    // change to report. So on a GPU only as much variation counts as the steadier run has.
    double steadier = Math.min(before.slower + before.faster, after.slower + after.faster);
    double most = base.eitherIsOnACpu(later) ? MOST : steadier;
    double below = Math.min(after.slower, most) + Math.min(before.faster, most);
    double above = Math.min(after.faster, most) + Math.min(before.slower, most);
    withinTheRuns = new Margin(below, above);
    betweenRuns = base.speedNoiseBetweenRuns(later);
    rawProbeChange = control == null ? null : Math.log(control.machineRatio());
  }

  Margin of(Metric base, Metric later) {
    if (base.isTime()) {
      // A compile does not run on the device, so the device's variation says nothing about it.
      return Margin.eitherWay(0);
    }
    if (base.tag().is(Tag.Use.OF_THE_RAW_RUN)) {
      // Without a probe, the machine may have been faster or slower in the later run, so the noise
      // counts both ways. With a probe, only the change that it measured counts, up to the usual
      // noise between runs.
      Margin between =
          rawProbeChange == null
              ? Margin.eitherWay(betweenRuns)
              : Margin.undoing(Math.clamp(rawProbeChange, -betweenRuns, betweenRuns));
      Margin both = withinTheRuns.plus(between);
      return new Margin(Math.min(both.below, MOST), Math.min(both.above, MOST));
    }
    // Another step may have run at any of the speeds that the machine showed.
    Margin noise = Margin.eitherWay(withinTheRuns.below + withinTheRuns.above + betweenRuns);
    Double before = probeRate(base);
    Double after = probeRate(later);
    if (rawProbeChange == null || before == null || after == null) {
      return noise;
    }
    // A slow period that affected only this step shows in the step's own probe.
    return noise.plus(Margin.undoing(Math.log(after / before) - rawProbeChange));
  }

  private static @Nullable Double probeRate(Metric metric) {
    Ceiling ceiling = metric.source() == null ? null : metric.source().probed().orElse(null);
    return ceiling != null && ceiling.readsPerS() > 0 ? ceiling.readsPerS() : null;
  }

  /** Uses each tenth of the raw run, and each later timing of the same kernel at the same size. */
  private static SpeedRange speedRange(Run run) {
    Rate raw = run.rate().orElseThrow();
    List<Double> offsets = new ArrayList<>(List.of(0.0));
    raw.spread().ifPresent(spread -> offsets.addAll(tenths(raw, spread)));
    for (Description.TimedRate timed : Description.of(run).all(Description.TimedRate.class)) {
      Rate again = timed.rate();
      double offset = Math.log(again.mhashPerS() / raw.mhashPerS());
      boolean alike = timed.honest() && again.datasetMib() == raw.datasetMib();
      if (alike && again.isTrusted() && Math.abs(offset) < MOST) {
        offsets.add(offset);
      }
    }
    return new SpeedRange(
        -WIDENING * Collections.min(offsets), WIDENING * Collections.max(offsets));
  }

  /** Clamps each tenth to the 5th and 95th percentiles, so that one stall is not a slow period. */
  private static List<Double> tenths(Rate raw, Statistics spread) {
    double lowest = Math.min(0, Math.log(spread.p5MhashPerS() / raw.mhashPerS()));
    double highest = Math.max(0, Math.log(spread.p95MhashPerS() / raw.mhashPerS()));
    List<Double> rates = raw.series().mhashPerS();
    int count = Math.min(STRETCHES, rates.size());
    List<Double> offsets = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<Double> stretch =
          rates.subList(i * rates.size() / count, (i + 1) * rates.size() / count);
      double offset = Math.log(meanTime(rates) / meanTime(stretch));
      offsets.add(Math.max(lowest, Math.min(offset, highest)));
    }
    return offsets;
  }

  private static double meanTime(List<Double> rates) {
    return rates.stream().mapToDouble(rate -> 1 / rate).average().orElseThrow();
  }
}
