package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import gpubench.stats.Quantiles;
import gpubench.stats.Ratio;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A study's point timed in turns with the study's baseline, or null for any other run. */
public record RelativeResult(@Nullable Outcome<Relative> relative) implements StepResult {
  public static final String NAME = "turns with the baseline";

  /**
   * The point's rate over the baseline's.
   *
   * @param baselinePoint the baseline's number in the study
   * @param batchesPerTurn more than 1 if the two did not fit on the device together, so that each
   *     turn had to begin by building its tables
   */
  public record Relative(
      int baselinePoint,
      @JsonUnwrapped Ratio median,
      int batchesPerTurn,
      Rate batches,
      Rate baselineBatches) {
    public static Relative of(int baselinePoint, int batchesPerTurn, Rate own, Rate baseline) {
      Ratio median = Ratio.ofPairs(ratios(own, baseline, batchesPerTurn));
      return new Relative(baselinePoint, median, batchesPerTurn, own, baseline);
    }

    /** Returns a ratio for each pair of turns. A turn counts with the median of its batches. */
    private static List<Double> ratios(Rate own, Rate baseline, int batchesPerTurn) {
      List<Double> rates = own.series().mhashPerS();
      List<Double> baselineRates = baseline.series().mhashPerS();
      List<Double> ratios = new ArrayList<>();
      int batches = Math.min(rates.size(), baselineRates.size());
      for (int end = batchesPerTurn; end <= batches; end += batchesPerTurn) {
        ratios.add(
            Quantiles.median(rates.subList(end - batchesPerTurn, end))
                / Quantiles.median(baselineRates.subList(end - batchesPerTurn, end)));
      }
      return ratios;
    }

    public boolean isInBlocks() {
      return batchesPerTurn > 1;
    }

    /** Whether neither rate has a mark, and a stored file lacks no figure. */
    boolean isTrusted() {
      return Rate.mark(batches, baselineBatches).isEmpty()
          && Stream.of(median.ratio(), median.low(), median.high()).allMatch(figure -> figure > 0);
    }

    public String inWords() {
      return String.format(
          "%s%s times the baseline's rate (95%% interval %s)",
          median.inWords(), Rate.mark(batches, baselineBatches), median.intervalInWords());
    }
  }

  /** Returns the ratio, if it was measured and conclusions may be drawn from it. */
  public Optional<Relative> trusted() {
    return measured().filter(Relative::isTrusted);
  }

  public Optional<Relative> measured() {
    return Optional.ofNullable(relative).flatMap(Outcome::figures);
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    measured()
        .ifPresent(
            found -> {
              out.add(
                  Metric.remark(
                      Tag.RAW_DETAIL,
                      "Timed in turns with its study's baseline, it has " + found.inWords() + "."));
              // A sound rate is left out, since the raw run has the same doubts.
              Stream.of(found.batches, found.baselineBatches)
                  .filter(rate -> !rate.isTrusted())
                  .findFirst()
                  .ifPresent(rate -> out.add(new Description.TimedRate(NAME, rate, false)));
            });
  }

  @Override
  public void check(Run run, FigureCheck check) {
    Relative stored = measured().orElse(null);
    if (stored == null) {
      return;
    }
    check.rate("relative.batches", stored.batches);
    check.rate("relative.baseline_batches", stored.baselineBatches);
    List<Double> ratios =
        stored.batchesPerTurn < 1
            ? List.of()
            : Relative.ratios(stored.batches, stored.baselineBatches, stored.batchesPerTurn);
    if (ratios.size() < Quantiles.LEAST_FOR_AN_INTERVAL) {
      check.fault("relative has too few turns for its interval");
      return;
    }
    Ratio derived = Ratio.ofPairs(ratios);
    check.same("relative.ratio", stored.median.ratio(), derived.ratio());
    check.same("relative.low", stored.median.low(), derived.low());
    check.same("relative.high", stored.median.high(), derived.high());
  }

  @Override
  public void write(StepFiles files) {
    if (relative != null) {
      files.addFigures("relative.txt", relative);
    }
  }
}
