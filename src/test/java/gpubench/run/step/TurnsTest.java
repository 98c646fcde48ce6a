package gpubench.run.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gpubench.child.Bench;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.child.task.Task;
import gpubench.child.task.TurnTasks.BeginTurns;
import gpubench.child.task.TurnTasks.TakeTurn;
import gpubench.results.compare.GuardResult.Verdict;
import gpubench.stats.Quantiles;
import gpubench.stats.Ratio;
import gpubench.testing.SimulatedClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TurnsTest {
  private static final int STUDIES = 400;

  /**
   * A machine on which a neighbour takes one of two cores for nine seconds in every eighteen. The
   * kernels then run at about two thirds of their speed, and far less steadily.
   */
  private static final class NoisyMachine implements Bench {
    final SimulatedClock clock = new SimulatedClock();
    final List<String> log = new ArrayList<>();
    final List<Double> sizedFor = new ArrayList<>();
    final Turns.Side point = new Turns.Side(this, new PackHandle(1), 1);
    final Turns.Side baseline = new Turns.Side(this, new PackHandle(2), 1);
    private final Random random;
    private final double trueRatio;

    NoisyMachine(long seed, double trueRatio) {
      random = new Random(new SplittableRandom(seed).nextLong());
      this.trueRatio = trueRatio;
      clock.advance(random.nextLong(18_000_000_000L));
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T call(Task<T> task, Consumer<T> soFar) {
      if (task instanceof TakeTurn turn) {
        log.add("time " + turn.pack().number());
        return (T) Stream.generate(() -> batch(turn.pack())).limit(turn.batches()).toList();
      }
      if (task instanceof BeginTurns begin) {
        sizedFor.add(begin.mhashPerS());
        return (T) Boolean.TRUE;
      }
      log.add("free " + ((FreeTables) task).pack().number());
      return (T) Boolean.TRUE;
    }

    private double batch(PackHandle pack) {
      boolean disturbed = clock.nanos() / 9_000_000_000L % 2 == 0;
      double noise = Math.exp(random.nextGaussian() * (disturbed ? 0.12 : 0.02));
      double speed = noise * (disturbed ? 0.67 : 1) * (random.nextInt(50) == 0 ? 0.3 : 1);
      clock.advance((long) (27_500_000 / speed));
      return speed * (pack.equals(point.pack()) ? trueRatio : 1);
    }

    @Override
    public Checkpoint checkpoint() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 0.8})
  void besideANeighbourTheRatioIsCloseAndItsIntervalHoldsItNineteenTimesInTwenty(double trueRatio) {
    List<Ratio> ratios = new ArrayList<>();
    for (int seed = 0; seed < STUDIES; seed++) {
      NoisyMachine machine =
          new NoisyMachine(Math.round(1000 * trueRatio) * STUDIES + seed, trueRatio);
      Turns turns = new Turns(machine.point, machine.baseline, false);
      turns.takePairs(15, machine.clock);
      ratios.add(turns.ratioSoFar());
    }

    assertThat(ratios)
        .allSatisfy(found -> assertThat(found.ratio()).isCloseTo(trueRatio, within(0.05)));
    double held =
        ratios.stream()
            .filter(found -> found.low() <= trueRatio && trueRatio <= found.high())
            .count();
    assertThat(held / STUDIES).isBetween(0.925, 0.985);
  }

  @ParameterizedTest
  @CsvSource({"1, OK, SLOWER", "0.833, SLOWER, OK"})
  void besideANeighbourGuardsVerdictIsNearlyAlwaysRightAndNeverTheOpposite(
      double trueRatio, Verdict right, Verdict opposite) {
    Function<List<Double>, Verdict> verdict =
        ratios ->
            Ratio.ofPairsSoFar(ratios)
                .map(ratio -> Verdict.of(ratio, 0.03))
                .orElse(Verdict.UNCLEAR);
    List<Verdict> verdicts = new ArrayList<>();
    for (int seed = 0; seed < STUDIES; seed++) {
      NoisyMachine machine = new NoisyMachine(seed, trueRatio);
      long start = machine.clock.nanos();
      List<Double> ratios =
          new Turns(machine.point, machine.baseline, false)
              .takePairsUntil(
                  soFar ->
                      machine.clock.secondsSince(start) > 15
                          || (soFar.size() >= 30 && verdict.apply(soFar) != Verdict.UNCLEAR));
      verdicts.add(verdict.apply(ratios));
    }

    assertThat(Collections.frequency(verdicts, right)).isGreaterThan(STUDIES * 19 / 20);
    assertThat(Collections.frequency(verdicts, opposite)).isLessThanOrEqualTo(STUDIES / 100);
  }

  @Test
  void inBlocksEachTurnFirstFreesTheOtherPackAndTheOrderAlternates() {
    NoisyMachine machine = new NoisyMachine(1, 1);

    new Turns(machine.point, machine.baseline, true).takePairs(0, machine.clock);

    assertThat(machine.log)
        .hasSize(4 * Quantiles.LEAST_FOR_AN_INTERVAL)
        .startsWith("free 1", "time 2", "free 2", "time 1", "free 2", "time 1", "free 1", "time 2");
  }

  @Test
  void eachSidesBatchIsSizedForItsOwnRateInTheSameMoments() {
    NoisyMachine machine = new NoisyMachine(1, 0.25);

    new Turns(machine.point, machine.baseline, false).makeBatchesEquallyLong();

    assertThat(machine.log).startsWith("time 2", "time 1", "time 2", "time 1");
    assertThat(machine.sizedFor.getFirst() / machine.sizedFor.getLast())
        .isCloseTo(0.25, within(0.05));
  }
}
