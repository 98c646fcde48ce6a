package gpubench.cli;

import gpubench.pack.Variant;
import gpubench.run.option.Converter;
import gpubench.run.step.TuningPlan;
import gpubench.text.Setting;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How long to search for the fastest kernels, or which to take. */
final class TuningOptions {
  @Option(
      names = "--quick",
      description = "Every step, shorter: 5 s raw, 3 batches, 1 compile sample.")
  boolean quick;

  @Option(
      names = "--tune",
      converter = Search.class,
      paramLabel = "T",
      description =
          "auto, none, or settings to pin, such as group_size=256 (auto; run and serve search).")
  private TuningPlan.Choice honest = TuningPlan.Choice.AUTO;

  @Option(
      names = "--tune-inline",
      converter = Search.class,
      paramLabel = "T",
      description = "The same for the inline kernel (auto where --tune is, else none).")
  private TuningPlan.@Nullable Choice inline;

  @Option(
      names = "--tune-seconds",
      converter = Seconds.class,
      paramLabel = "S",
      description = "The most time for both searches (10 on a GPU, else 20).")
  private @Nullable Double seconds;

  TuningPlan plan() {
    return new TuningPlan(
        honest,
        inline != null ? inline : honest.search() ? honest : TuningPlan.Choice.NONE,
        quick,
        seconds);
  }

  static final class Search implements Converter<TuningPlan.Choice> {
    @Override
    public TuningPlan.Choice read(Setting setting) {
      if (setting.is("auto")) {
        return TuningPlan.Choice.AUTO;
      }
      if (setting.is("none") || setting.is("off")) {
        return TuningPlan.Choice.NONE;
      }
      return new TuningPlan.Choice(
          false,
          Variant.parse(setting.text())
              .orElseThrow(
                  () ->
                      setting.invalid(
                          "auto, none, or settings between commas, such as"
                              + " group_size=256,lanes_per_thread=2")));
    }
  }
}
