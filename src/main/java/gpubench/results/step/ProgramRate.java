package gpubench.results.step;

import gpubench.results.Rate;
import gpubench.stats.GroupVariation;
import java.util.List;
import java.util.stream.IntStream;

/** One program's rate, and its ratio to the first program, with which it was timed in turns. */
public record ProgramRate(
    double mhashPerS, double ratio, int checkedHashes, Rate batches, Rate firstBatches) {
  public static ProgramRate of(Rate own, Rate first) {
    List<Double> logs = logRatios(own, first);
    return new ProgramRate(
        own.mhashPerS(),
        logs.isEmpty() ? 0 : Math.exp(GroupVariation.mean(logs)),
        own.checks().checkedHashes(),
        own,
        first);
  }

  /** Whether both rates are trusted, and there are enough turns to estimate the noise. */
  boolean isUsable() {
    return Rate.mark(batches, firstBatches).isEmpty() && logRatios().size() > 1;
  }

  /** Returns the log of each turn's ratio. A slow period affects both batches of a turn alike. */
  List<Double> logRatios() {
    return logRatios(batches, firstBatches);
  }

  private static List<Double> logRatios(Rate own, Rate first) {
    List<Double> rates = own.series().mhashPerS();
    List<Double> firsts = first.series().mhashPerS();
    return IntStream.range(0, Math.min(rates.size(), firsts.size()))
        .mapToObj(turn -> Math.log(rates.get(turn) / firsts.get(turn)))
        .filter(Double::isFinite)
        .toList();
  }
}
