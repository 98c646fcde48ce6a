package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.child.task.TurnTasks.BeginTurns;
import gpubench.child.task.TurnTasks.CheckTurns;
import gpubench.child.task.TurnTasks.TakeTurn;
import gpubench.results.Rate;
import gpubench.stats.Quantiles;
import gpubench.stats.Ratio;
import gpubench.stats.TimeSeries;
import gpubench.system.HostClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Times two gated kernels alternately, so that a change in the machine's speed falls on both alike.
 * A <i>turn</i> is one short batch of one kernel, and a <i>pair</i> is a turn of each. The order
 * within a pair changes every time, so that neither kernel gains from coming first.
 *
 * <p>Two packs that do not fit on the device together take their turns <i>in blocks</i>. A turn
 * then frees the other pack's tables, builds its own, and times several batches.
 *
 * <pre>{@code
 * point.begin();
 * baseline.begin();
 * Turns turns = new Turns(point, baseline, false);
 * turns.makeBatchesEquallyLong();
 * turns.takePairs(15, clock);
 * Rate checked = turns.checkedRate(point);
 * }</pre>
 */
public final class Turns {
  /** A second pack fits on the device if this many times its memory is free. */
  public static final double MEMORY_MARGIN = 1.25;

  private static final int BATCHES_IN_A_BLOCK = 16;
  private static final int BATCHES_FOR_SIZING = 5;
  // The turns end early once the ratio is known to within this share.
  private static final double PRECISION = 0.01;
  // A few pairs could agree by luck.
  private static final int LEAST_PAIRS_FOR_PRECISION = 30;

  /** A pack on a bench, and the size at which it is timed. */
  public record Side(Bench bench, PackHandle pack, int datasetMib) {
    /** Builds the tables and sizes the batch, before the first turn. */
    public void begin() {
      bench.call(new BeginTurns(pack, datasetMib, 0));
    }
  }

  final int batchesPerTurn;
  private final Side first;
  private final Side second;
  private final List<Double> ratios = new ArrayList<>();

  public Turns(Side first, Side second, boolean inBlocks) {
    this.first = first;
    this.second = second;
    batchesPerTurn = inBlocks ? BATCHES_IN_A_BLOCK : 1;
  }

  /** In blocks, frees the tables of the other side. Call it before any work of this side. */
  public void makeRoomFor(Side side) {
    if (batchesPerTurn > 1) {
      Side other = side.equals(first) ? second : first;
      other.bench.call(new FreeTables(other.pack));
    }
  }

  /**
   * Sizes both batches again, from trial turns that do not count. A launch has a fixed overhead, so
   * the side with the shorter batches would otherwise look slower, by up to 6% on a busy CPU.
   */
  public void makeBatchesEquallyLong() {
    List<Double> firstRates = new ArrayList<>();
    List<Double> secondRates = new ArrayList<>();
    while (firstRates.size() * batchesPerTurn < BATCHES_FOR_SIZING) {
      secondRates.add(takeATurn(second));
      firstRates.add(takeATurn(first));
    }
    beginAgain(first, Quantiles.median(firstRates));
    beginAgain(second, Quantiles.median(secondRates));
  }

  private void beginAgain(Side side, double mhashPerS) {
    makeRoomFor(side);
    side.bench.call(new BeginTurns(side.pack, side.datasetMib, mhashPerS));
  }

  /**
   * Goes on until the ratio is precise or the time is up. It always takes enough pairs for a
   * confidence interval.
   */
  void takePairs(double seconds, HostClock clock) {
    long start = clock.nanos();
    while (ratios.size() < Quantiles.LEAST_FOR_AN_INTERVAL
        || (clock.secondsSince(start) < seconds && !isPrecise() && !isFull())) {
      takeAPair();
    }
  }

  /**
   * Takes pairs until their ratios are {@code enough}, and returns the ratios. There may be any
   * number of them, since each side's hashes are checked whenever its series is full.
   */
  public List<Double> takePairsUntil(Predicate<List<Double>> enough) {
    List<Double> all = new ArrayList<>();
    while (!enough.test(all)) {
      if (isFull()) {
        Stream.of(first, second).forEach(side -> beginAgain(side, checkedRate(side).mhashPerS()));
        ratios.clear();
      }
      takeAPair();
      all.add(ratios.getLast());
    }
    return all;
  }

  private void takeAPair() {
    // The second side starts, since it was the last to begin and so has its tables.
    if (ratios.size() % 2 == 0) {
      double secondRate = takeATurn(second);
      ratios.add(takeATurn(first) / secondRate);
    } else {
      ratios.add(takeATurn(first) / takeATurn(second));
    }
  }

  /**
   * Returns the first side's rate divided by the second's. The ratio is provisional until {@link
   * #checkedRate} has checked both sides' hashes.
   */
  Ratio ratioSoFar() {
    return Ratio.ofPairs(ratios);
  }

  /** Checks a sample of the hashes of one side's turns. Throws if one is wrong. */
  public Rate checkedRate(Side side) {
    makeRoomFor(side);
    return side.bench.call(new CheckTurns(side.pack));
  }

  private boolean isPrecise() {
    return ratios.size() >= LEAST_PAIRS_FOR_PRECISION && ratioSoFar().noise() <= PRECISION;
  }

  /** Whether another pair would make the stored series merge its batches, and so lose the pairs. */
  private boolean isFull() {
    return (ratios.size() + 1) * batchesPerTurn > TimeSeries.MAX_POINTS;
  }

  private double takeATurn(Side side) {
    makeRoomFor(side);
    return Quantiles.median(side.bench.call(new TakeTurn(side.pack, batchesPerTurn)));
  }
}
