package gpubench.results.compare;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.Ceiling;
import gpubench.results.Rate;
import gpubench.results.stored.Runs;
import gpubench.stats.Quantiles;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestRuns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Compares simulated quick runs. The host loses half its speed for nine seconds in every eighteen,
 * each launch varies by 8%, and each run's kernel and probe vary by 3%.
 */
class NoisyHostTest {
  private static final int RUNS = 15;

  private final Random random = new Random(22);
  private final List<Runs.LoadedRun> unchanged = runs(1, 1);
  private double seconds;

  @Test
  void atMostOneUnchangedPairInAHundredIsSlower() {
    assertThat(slower(runs(1, 1))).hasSizeLessThanOrEqualTo(RUNS * RUNS / 100);
  }

  @Test
  void aKernelWithMoreWorkIsCaughtAndTheMachineIsNotBlamed() {
    assertThat(slower(runs(1.4, 1)))
        .hasSizeGreaterThanOrEqualTo(RUNS * RUNS * 18 / 20)
        .allMatch(cause -> cause.equals("kernel"));
    assertThat(slower(runs(3, 1))).hasSize(RUNS * RUNS).doesNotContain("machine");
  }

  @Test
  void aMachineThatIsSlowerBeyondItsNoiseIsNamed() {
    assertThat(slower(runs(1, 4))).hasSize(RUNS * RUNS).containsOnly("machine");
  }

  /** Returns the cause for each pair of an unchanged run and one of these that regresses. */
  private List<String> slower(List<Runs.LoadedRun> later) {
    return unchanged.stream()
        .flatMap(
            base -> later.stream().map(run -> new Comparison(base, run, Comparison.Rules.DEFAULT)))
        .filter(comparison -> !comparison.regressions().isEmpty())
        .map(comparison -> comparison.json().at("/cause/kind").asText())
        .toList();
  }

  private List<Runs.LoadedRun> runs(double kernelTime, double machineTime) {
    return Stream.generate(() -> run(kernelTime, machineTime)).limit(RUNS).toList();
  }

  private Runs.LoadedRun run(double kernelTime, double machineTime) {
    seconds = 18 * random.nextDouble();
    double hashMillis = 50 * kernelTime * machineTime * varied(0.03);
    double probeMillis = 50 * machineTime * varied(0.03);
    List<Long> hashes = new ArrayList<>();
    List<Double> ratios = new ArrayList<>();
    while (hashes.stream().mapToLong(Long::longValue).sum() < 5000) {
      hashes.add(launch(hashMillis));
      ratios.add((double) launch(probeMillis) / hashes.getLast());
    }
    Rate raw = TestRuns.ofBatches(1024, hashes.stream().mapToLong(Long::longValue).toArray());
    double fraction = Quantiles.median(ratios);
    Ceiling ceiling =
        new Ceiling(
            1024,
            4,
            128e6 * raw.mhashPerS() / fraction,
            fraction,
            Quantiles.noiseOfTheMedian(ratios).orElseThrow(),
            false,
            "",
            1,
            null,
            null);
    List<Rate> sweep = new ArrayList<>();
    for (int mib = 64; mib <= 1024; mib *= 2) {
      seconds += 1.5;
      sweep.add(
          TestRuns.ofBatches(mib, launch(hashMillis), launch(hashMillis), launch(hashMillis)));
    }
    return StoredRuns.loaded(
        StoredRuns.with(
            StoredRuns.json(),
            "/raw",
            raw,
            "/ceiling",
            ceiling,
            "/sweep",
            sweep,
            "/inline",
            Map.of("skipped", "left out"),
            "/pack/sha256",
            String.valueOf(kernelTime)));
  }

  private long launch(double usualMillis) {
    double millis = usualMillis * varied(0.08) * (seconds % 18 < 9 ? 2 : 1);
    seconds += millis / 1000;
    return Math.round(millis);
  }

  private double varied(double deviation) {
    return Math.exp(deviation * random.nextGaussian());
  }
}
