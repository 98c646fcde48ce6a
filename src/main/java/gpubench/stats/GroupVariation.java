package gpubench.stats;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * How much the means of several groups of samples differ. A permutation test decides whether they
 * really do (at a significance level of 1%).
 *
 * @param real the standard deviation of the means that is left after subtracting the noise
 * @param noise the standard error of one mean
 * @param chance the p-value: how often the shuffled samples give means that differ as much
 */
public record GroupVariation(double real, double noise, double chance) {
  private static final int SHUFFLES = 999;
  private static final double RARE = 0.01;

  /** Takes two or more groups, each with two or more samples. */
  public static GroupVariation of(List<List<Double>> groups) {
    int[] sizes = groups.stream().mapToInt(List::size).toArray();
    List<Double> all =
        groups.stream().flatMap(List::stream).collect(Collectors.toCollection(ArrayList::new));
    double observed = varianceOfMeans(all, sizes);
    double noise =
        groups.stream()
            .mapToDouble(group -> variance(group) / group.size())
            .average()
            .orElseThrow();
    // The seed is fixed, so that stored samples always give the same verdict.
    Random random = new Random(1);
    int asFar = 1;
    for (int i = 0; i < SHUFFLES; i++) {
      Collections.shuffle(all, random);
      asFar += varianceOfMeans(all, sizes) >= observed * (1 - 1e-9) ? 1 : 0;
    }
    return new GroupVariation(
        Math.sqrt(Math.max(0, observed - noise)), Math.sqrt(noise), asFar / (SHUFFLES + 1.0));
  }

  public boolean isReal() {
    return chance <= RARE;
  }

  public static double mean(List<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
  }

  private static double varianceOfMeans(List<Double> all, int[] sizes) {
    List<Double> means = new ArrayList<>();
    int start = 0;
    for (int size : sizes) {
      means.add(mean(all.subList(start, start + size)));
      start += size;
    }
    return variance(means);
  }

  private static double variance(List<Double> values) {
    double mean = mean(values);
    return values.stream().mapToDouble(value -> (value - mean) * (value - mean)).sum()
        / (values.size() - 1);
  }
}
