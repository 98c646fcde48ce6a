package gpubench.cli;

import gpubench.child.Target;
import gpubench.pack.Pack;
import gpubench.run.option.Arguments;
import gpubench.run.option.Converter;
import gpubench.run.step.RunPlan;
import gpubench.run.step.Step;
import gpubench.run.step.TuningPlan;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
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

  /** Parses a run's options, and those of the command's own fields, as the command line does. */
  static Arguments parse(CommandSpec command, List<String> words, Map<String, String> environment) {
    Arguments arguments = new Arguments(command, ALL, _ -> true, environment);
    new CommandLine(command)
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .parseArgs(words.toArray(String[]::new));
    return arguments;
  }

  static RunPlan plan(Arguments arguments) {
    return plan(arguments, arguments.into(new PackOptions()).pack());
  }

  /** That pack stands in for --pack and --set. */
  static RunPlan plan(Arguments arguments, Pack pack) {
    PackOptions packs = arguments.into(new PackOptions());
    RunOptions own = arguments.into(new RunOptions());
    TuningPlan tuning = arguments.into(new TuningOptions()).plan();
    OutputOptions output = arguments.into(new OutputOptions());
    Target target = arguments.into(new TargetOptions()).target();
    String pinnedShape = tuning.honest().variant().shape();
    if (target.shape() != null && pinnedShape != null && !pinnedShape.equals(target.shape())) {
      throw Text.invalid(
          "--shape", target.shape(), "left out, since --tune pins the shape " + pinnedShape);
    }
    List<Step<?>> steps = Step.all();
    steps.forEach(arguments::into);
    return new RunPlan(
        arguments.into(new DeviceOptions()).suiting(pack),
        target,
        pack,
        packs.datasetMib(pack),
        own.batches != null ? own.batches : tuning.quick() ? 3 : 20,
        tuning,
        !own.noCeiling,
        output.label.orElse(null),
        output.out,
        steps,
        null);
  }

  static final class Count implements Converter<Integer> {
    @Override
    public Integer read(Setting setting) {
      return setting.integer(1, 1_000_000);
    }
  }
}
