package gpubench.cli;

import static java.util.Objects.requireNonNullElse;

import gpubench.child.Target;
import gpubench.cli.OptionValues.Several;
import gpubench.cli.UploadCommand.UploadOptions;
import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Revision;
import gpubench.run.recompile.RecompilePlan;
import gpubench.run.step.RunOptions;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.run.step.SweepSizes;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The options that every command with a device accepts, in the order of the help. picocli fills the
 * fields, and {@link #build} turns them into the {@link RunOptions} that all other code reads. A
 * nullable field is null when its option was not given.
 */
final class SharedOptions {
  private static final double QUICK_MINUTES = 5.0 / 60;

  @Option(
      names = "--pack",
      paramLabel = "P",
      description =
          "A pack's folder, a name under ./packs, or a built-in name. P:NAME=VALUE,... changes its"
              + " parameters (PACK; genesis-mh).")
  String pack = Packs.DEFAULT;

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "Changes one of the pack's parameters for this command. It may be repeated.")
  private List<String> set = new ArrayList<>();

  @Option(
      names = "--dataset-mib",
      paramLabel = "N",
      description =
          "Dataset size of the raw and inline runs, gate and hash, in MiB or such as 2GiB (the"
              + " pack's).")
  private @Nullable Integer datasetMib;

  @Option(names = "--lane", paramLabel = "LANE", description = "auto, cuda or opencl (auto).")
  private DeviceChoice lane = DeviceChoice.AUTO;

  @Option(
      names = "--device",
      paramLabel = "N",
      description =
          "The device, as 'devices' numbers it within the lane. run, study, gate and health also"
              + " take a list such as 0,2, or all (the first plug-in card).")
  private DeviceChoice device = DeviceChoice.AUTO;

  @Option(
      names = "--binding",
      paramLabel = "B",
      description = "panama, or jni for JOCL and JCuda (panama).")
  private BindingName binding = BindingName.PANAMA;

  @Option(
      names = "--cuda-arch",
      paramLabel = "sm_NN",
      description = "What to compile CUDA for (CUDA_ARCH; native).")
  private String architecture = RecompilePlan.NATIVE;

  @Option(
      names = "--shape",
      paramLabel = "NAME",
      description = "One of the pack's kernel shapes (the first that suits the device).")
  private @Nullable String shape;

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @Option(
      names = "--label",
      paramLabel = "L",
      description = "Names the run (LABEL; from the card's name).")
  private String label = "";

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Where results.md, the run folder or a failing program go (the current folder).")
  private Path out = Path.of(".");

  @Option(
      names = "--quick",
      description = "Every step, shorter: 5 s raw, 3 batches, 1 compile sample.")
  private boolean quick;

  @Option(
      names = "--tune",
      paramLabel = "T",
      description =
          "auto, none, or settings to pin, such as group_size=256 (auto; run and serve search).")
  private TuningPlan.Choice tune = TuningPlan.Choice.AUTO;

  @Option(
      names = "--tune-inline",
      paramLabel = "T",
      description = "The same for the inline kernel (auto where --tune is, else none).")
  private TuningPlan.@Nullable Choice tuneInline;

  @Option(
      names = "--tune-seconds",
      paramLabel = "S",
      description = "The most time for both searches (5 with --quick, 10 on a GPU, else 20).")
  private @Nullable Double tuneSeconds;

  @Option(names = "--no-ceiling", description = "Do not measure the memory's limit.")
  private boolean noCeiling;

  @Option(
      names = "--batches",
      paramLabel = "N",
      description = "Timed batches for each sweep point, the second pack and inline (20).")
  private @Nullable Integer batches;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "Length of the raw run, in minutes or such as 90s (MINUTES; 10).")
  private @Nullable Double minutes;

  @Option(
      names = "--precision",
      paramLabel = "P",
      description = "End the raw run once its rate is steady and known to within P percent.")
  private @Nullable Double precision;

  @Option(
      names = "--price-per-hour",
      paramLabel = "X",
      description = "The card's rent, for the cost of the hashes.")
  private double pricePerHour;

  @Option(
      names = "--costs",
      description = "Also time the dataset's build, and one hash on one CPU core. A study does.")
  private boolean costs;

  @Option(
      names = "--sweep",
      paramLabel = "A,B,...",
      description =
          "Sweep sizes in MiB, auto or none (64,128,256,512,1024; for the memory of one hash,"
              + " 1,4,16,64,256).")
  private @Nullable SweepSizes sweep;

  @Option(
      names = "--stored",
      paramLabel = "A,B,...",
      description = "Percentages of the dataset to store while recomputing the rest (none).")
  private Several<Integer> storedPpm = new Several<>(List.of());

  @Option(
      names = "--programs",
      paramLabel = "N",
      description = "Times N programs over the dataset, each in turns with the pack's own (1).")
  private int programs = 1;

  @Option(
      names = "--memory",
      paramLabel = "A,B,...",
      description = "Also does what 'memory' does, at these sizes in MiB or auto (none).")
  private SweepSizes memoryMap = SweepSizes.NONE;

  @Option(
      names = "--pack2",
      paramLabel = "P",
      description = "The second pack, or none (PACK2; hourly).")
  String secondPack = "hourly";

  @Option(
      names = "--iter",
      paramLabel = "N",
      description = "Samples for each compile timing (ITER; 3).")
  private @Nullable Integer compileSamples;

  @Option(names = "--no-compile-times", description = "Do not time the compilers.")
  private boolean noCompileTimes;

  @Mixin final UploadOptions upload = new UploadOptions();

  void requireOneShape() {
    String pinnedShape = tune.variant().shape();
    if (shape != null && pinnedShape != null && !pinnedShape.equals(shape)) {
      throw Text.invalid("--shape", shape, "left out, since --tune pins the shape " + pinnedShape);
    }
  }

  /** Fills in the defaults. */
  RunOptions build(@Nullable Pack loadedSecondPack) {
    TuningPlan.Choice usualInline = tune.search() ? tune : TuningPlan.Choice.NONE;
    return new RunOptions(
        device.onLane(lane.lane()),
        new Target(
            binding, architecture.equals(RecompilePlan.NATIVE) ? null : architecture, shape, null),
        datasetMib,
        new TuningPlan(tune, requireNonNullElse(tuneInline, usualInline), quick, tuneSeconds),
        requireNonNullElse(batches, quick ? 3 : 20),
        !noCeiling,
        new RunOptions.RawRun(
            requireNonNullElse(minutes, quick ? QUICK_MINUTES : 10), precision, pricePerHour),
        new RunOptions.LaterSteps(
            costs,
            sweep,
            storedPpm.values(),
            programs,
            memoryMap,
            loadedSecondPack,
            !noCompileTimes,
            requireNonNullElse(compileSamples, quick ? 1 : 3)),
        label.isBlank() ? null : label,
        out);
  }

  /** Returns each NAME=VALUE of --set. Refuses a name that is set twice. */
  List<Setting> assignments() {
    List<Setting> assignments =
        Revision.assignmentsIn(set.stream().map(list -> new Setting("--set", list)).toList());
    for (Setting assignment : assignments) {
      if (!assignment.text().contains("=")) {
        throw assignment.invalid("NAME=VALUE, such as dataset_mib=64");
      }
    }
    return assignments;
  }
}
