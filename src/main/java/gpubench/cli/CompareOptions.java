package gpubench.cli;

import gpubench.results.compare.Comparison;
import gpubench.text.Setting;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What counts as a regression. */
final class CompareOptions {
  @Option(
      names = "--threshold",
      paramLabel = "PERCENT",
      description = "How much lower a rate must be to count as slower (3).")
  private @Nullable String threshold;

  @Option(names = "--guard-compile", description = "A slower compile counts as a regression too.")
  private boolean guardsCompiles;

  Comparison.Rules rules() {
    return new Comparison.Rules(
        Setting.of("--threshold", threshold)
            .map(Setting::thresholdAsShare)
            .orElse(Comparison.Rules.DEFAULT.threshold()),
        guardsCompiles);
  }
}
