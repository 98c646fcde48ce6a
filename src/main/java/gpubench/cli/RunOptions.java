package gpubench.cli;

import gpubench.option.Arguments;
import gpubench.option.Converter;
import gpubench.pack.Pack;
import gpubench.step.RunPlan;
import gpubench.step.Step;
import gpubench.step.TuningPlan;
import gpubench.text.Setting;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The options that all steps of a run follow. */
final class RunOptions {
  /** Every option of a run, which all commands with a device accept. */
  static final List<OptionSpec> ALL =
      Stream.<Object>concat(
              Stream.of(
                  new PackOptions(),
                  new DeviceOptions(),
                  new TargetOptions(),
                  new OutputOptions(),
                  new TuningOptions(),
                  new RunOptions()),
              Step.all().stream())
          .flatMap(mixin -> Arguments.optionsOf(mixin).stream())
          .toList();

  @Option(names = "--no-ceiling", description = "Do not measure the memory's limit.")
  private boolean noCeiling;

  @Option(
      names = "--batches",
      converter = Count.class,
      paramLabel = "N",
      description = "Timed batches for each sweep point, the second pack and inline (20).")
  private @Nullable Integer batches;

  static RunPlan plan(Arguments arguments) {
    PackOptions packs = arguments.into(new PackOptions());
    Pack pack = packs.pack();
    RunOptions own = arguments.into(new RunOptions());
    TuningPlan tuning = arguments.into(new TuningOptions()).plan();
    OutputOptions output = arguments.into(new OutputOptions());
    List<Step<?>> steps = Step.all();
    steps.forEach(arguments::into);
    return new RunPlan(
        arguments.into(new DeviceOptions()).suiting(pack),
        arguments.into(new TargetOptions()).target(),
        pack,
        packs.datasetMib(pack),
        own.batches != null ? own.batches : tuning.quick() ? 3 : 20,
        tuning,
        !own.noCeiling,
        output.label.orElse(null),
        output.out,
        steps);
  }

  static final class Count implements Converter<Integer> {
    @Override
    public Integer read(Setting setting) {
      return setting.integer(1, 1_000_000);
    }
  }
}
