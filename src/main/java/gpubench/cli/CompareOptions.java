package gpubench.cli;

import gpubench.results.compare.Comparison;
import gpubench.text.Setting;
import picocli.CommandLine.Option;

/** What counts as a regression. */
final class CompareOptions {
  @Option(
      names = "--threshold",
      converter = Threshold.class,
      paramLabel = "PERCENT",
      description = "How much lower a rate must be to count as slower (3).")
  private double threshold = Comparison.Rules.DEFAULT.threshold();

  @Option(names = "--guard-compile", description = "A slower compile counts as a regression too.")
  private boolean guardsCompiles;

  Comparison.Rules rules() {
    return new Comparison.Rules(threshold, guardsCompiles);
  }

  static final class Threshold extends Converters.Converter<Double> {
    Threshold() {
      super(Setting::thresholdAsShare);
    }
  }
}
