package gpubench.cli;

import gpubench.binding.Binding;
import gpubench.device.DeviceChoice;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Variant;
import gpubench.recompile.Plan;
import gpubench.run.RunPlan;
import gpubench.run.TuningPlan;
import gpubench.task.Target;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The options that the commands with a device share, so that a script can pass one set to them all.
 * A value is validated when a command asks for it.
 */
@Command(sortOptions = false)
final class Options {
  static final String DEFAULT_PACK = "genesis-mh";
  static final String DEFAULT_PACK2 = "hourly";

  private static final double QUICK_MINUTES = 5.0 / 60;
  private static final int MAX_SWEEP_POINTS = 256;
  private static final int MAX_LABEL = 1000;
  private static final String NONE = "none";

  @Option(
      names = "--pack",
      paramLabel = "P",
      description = "A pack's folder, a name under ./packs, or a built-in name (PACK; genesis-mh).")
  private @Nullable String pack;

  @Option(names = "--lane", paramLabel = "LANE", description = "auto, cuda or opencl (auto).")
  private @Nullable String lane;

  @Option(
      names = "--device",
      paramLabel = "N",
      description =
          "The device, as 'devices' numbers it within the lane; for run and gate also all (0).")
  private @Nullable String device;

  @Option(
      names = "--binding",
      paramLabel = "B",
      description = "panama, or jni for JOCL and JCuda (panama).")
  private List<String> bindings = new ArrayList<>();

  @Option(
      names = "--cuda-arch",
      paramLabel = "sm_NN",
      description = "What to compile CUDA for (CUDA_ARCH; native).")
  private List<String> cudaArchs = new ArrayList<>();

  @Option(
      names = "--shape",
      paramLabel = "NAME",
      description = "One of the pack's kernel shapes (the first that suits the device).")
  private @Nullable String shape;

  @Option(names = "--json", description = "Print one JSON document.")
  private boolean json;

  @Option(
      names = "--label",
      paramLabel = "L",
      description = "Names the run (LABEL; from the card's name).")
  private @Nullable String label;

  @Option(
      names = "--dataset-mib",
      paramLabel = "N",
      description = "Dataset size of the raw and inline runs, and of hash (the pack's).")
  private @Nullable String datasetMib;

  @Option(
      names = "--quick",
      description = "Every step, shorter: 5 s raw, 3 batches, 1 compile sample.")
  private boolean quick;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "Length of the raw run (MINUTES; 10).")
  private @Nullable String minutes;

  @Option(
      names = "--precision",
      paramLabel = "P",
      description = "End the raw run once its rate is steady and known to within P percent.")
  private @Nullable String precision;

  @Option(
      names = "--tune",
      paramLabel = "T",
      description =
          "auto, none, or settings to pin, such as group_size=256 (auto; run and serve search).")
  private @Nullable String tune;

  @Option(
      names = "--tune-inline",
      paramLabel = "T",
      description = "The same for the inline kernel (auto where --tune is, else none).")
  private @Nullable String tuneInline;

  @Option(names = "--no-ceiling", description = "Do not measure the memory's limit.")
  private boolean noCeiling;

  @Option(
      names = "--price-per-hour",
      paramLabel = "X",
      description = "The card's rent, for the cost of 10^12 hashes.")
  private @Nullable String pricePerHour;

  @Option(
      names = "--batches",
      paramLabel = "N",
      description = "Timed batches for each sweep point, the second pack and inline (20).")
  private @Nullable String batches;

  @Option(
      names = "--sweep",
      paramLabel = "A,B,...",
      description = "Sweep sizes in MiB, auto or none (64,128,256,512,1024).")
  private @Nullable String sweep;

  @Option(
      names = "--pack2",
      paramLabel = "P",
      description = "The second pack, or none (PACK2; hourly).")
  private @Nullable String pack2;

  @Option(
      names = "--iter",
      paramLabel = "N",
      description = "Samples for each compile timing (ITER; 3).")
  private @Nullable String iter;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Where results.md, the run folder or a failing program go (the current folder).")
  private @Nullable String out;

  private final Map<String, String> environment;

  Options(Map<String, String> environment) {
    this.environment = environment;
  }

  boolean json() {
    return json;
  }

  Pack pack() {
    return find(packName());
  }

  Setting packName() {
    return Setting.of("--pack", pack, "PACK", environment)
        .orElse(new Setting("--pack", DEFAULT_PACK));
  }

  DeviceChoice devices() {
    Lane.Name laneName =
        Setting.of("--lane", lane)
            .filter(set -> !set.is("auto"))
            .map(Options::laneName)
            .orElse(null);
    Optional<Setting> number = Setting.of("--device", device);
    boolean all = number.filter(set -> set.is("all")).isPresent();
    return new DeviceChoice(
        laneName, all ? null : number.map(set -> set.integer(0, 9999)).orElse(null), all);
  }

  /** Where the lane is auto and the pack has kernels for only one, that one. */
  DeviceChoice devices(Pack of) {
    DeviceChoice choice = devices();
    Set<Lane.Name> lanes = of.design().recipes().keySet();
    if (choice.lane() != null) {
      of.requireKernelsFor(choice.lane());
    }
    return choice.lane() == null && lanes.size() == 1
        ? new DeviceChoice(lanes.iterator().next(), choice.index(), choice.all())
        : choice;
  }

  /** For a command that cannot take {@code all}. */
  DeviceChoice oneDevice() {
    return single(devices());
  }

  DeviceChoice oneDevice(Pack of) {
    return single(devices(of));
  }

  private static DeviceChoice single(DeviceChoice choice) {
    if (choice.all()) {
      throw Text.invalid(
          "--device", "all", "one device's number, since only run and gate take all");
    }
    return choice;
  }

  Target target() {
    String architecture =
        Setting.of("--cuda-arch", last(cudaArchs), "CUDA_ARCH", environment)
            .filter(set -> !set.is("native"))
            .map(Options::architecture)
            .orElse(null);
    return new Target(
        Setting.of("--binding", last(bindings))
            .map(set -> set.constant(Binding.Name.class))
            .orElse(Binding.Name.PANAMA),
        architecture,
        shape);
  }

  /** For the one command that takes several. */
  List<Binding.Name> bindings() {
    return bindings.isEmpty()
        ? List.of(Binding.Name.PANAMA)
        : new Setting("--binding", String.join(",", bindings))
            .items().stream()
                .flatMap(
                    set ->
                        set.is("both") || set.is("all")
                            ? Stream.of(Binding.Name.values())
                            : Stream.of(set.constant(Binding.Name.class)))
                .distinct()
                .toList();
  }

  /** For the one command that takes several. They may include "native". */
  List<String> architectures() {
    return Setting.of(
            "--cuda-arch",
            cudaArchs.isEmpty() ? null : String.join(",", cudaArchs),
            "CUDA_ARCH",
            environment)
        .map(
            list ->
                list.items().stream()
                    .map(set -> set.is(Plan.NATIVE) ? Plan.NATIVE : architecture(set))
                    .toList())
        .orElse(List.of(Plan.NATIVE));
  }

  @Nullable String shape() {
    return shape;
  }

  Optional<String> label() {
    return Setting.of("--label", label, "LABEL", environment)
        .map(set -> set.text(MAX_LABEL))
        .filter(text -> !text.isBlank());
  }

  int datasetMib(Pack of) {
    return Setting.of("--dataset-mib", datasetMib)
        .map(set -> allowedSize(set, of))
        .orElse(of.datasetMib());
  }

  TuningPlan tuning() {
    TuningPlan.Choice honest =
        Setting.of("--tune", tune).map(Options::tuningChoice).orElse(TuningPlan.Choice.AUTO);
    return new TuningPlan(
        honest,
        Setting.of("--tune-inline", tuneInline)
            .map(Options::tuningChoice)
            .orElse(honest.search() ? honest : TuningPlan.Choice.NONE),
        quick);
  }

  Path out() {
    return Setting.of("--out", out).map(Setting::path).orElse(Path.of("."));
  }

  int compileSamples() {
    return Setting.of("--iter", iter, "ITER", environment)
        .map(set -> set.integer(1, 1000))
        .orElse(quick ? 1 : 3);
  }

  RunPlan runPlan() {
    Pack first = pack();
    Setting second =
        Setting.of("--pack2", pack2, "PACK2", environment)
            .orElse(new Setting("--pack2", DEFAULT_PACK2));
    return new RunPlan(
        devices(first),
        target(),
        first,
        second.is(NONE) ? null : find(second),
        Setting.of("--minutes", minutes, "MINUTES", environment)
            .map(Setting::minutes)
            .orElse(quick ? QUICK_MINUTES : 10),
        Setting.of("--precision", precision).map(Setting::percentAsShare).orElse(null),
        Setting.of("--batches", batches)
            .map(set -> set.integer(1, 1_000_000))
            .orElse(quick ? 3 : 20),
        datasetMib(first),
        sweepSizes(
            Setting.of("--sweep", sweep).orElse(new Setting("--sweep", "64,128,256,512,1024"))),
        compileSamples(),
        tuning(),
        !noCeiling,
        Setting.of("--price-per-hour", pricePerHour).map(Setting::price).orElse(null),
        label().orElse(null),
        out());
  }

  private static @Nullable String last(List<String> values) {
    return values.isEmpty() ? null : values.getLast();
  }

  private static int allowedSize(Setting setting, Pack pack) {
    if (pack.design().maxDatasetMib() > 0) {
      return setting.integer(1, pack.design().maxDatasetMib());
    }
    int mib = setting.integer(1, Integer.MAX_VALUE);
    pack.objectionTo(mib)
        .ifPresent(
            reason -> {
              throw setting.invalid("left out, since " + reason);
            });
    return mib;
  }

  static Pack find(Setting name) {
    if (name.text().isEmpty()) {
      throw name.invalid("a pack's folder or name");
    }
    return Packs.find(name.text(), name.origin());
  }

  private static Lane.Name laneName(Setting setting) {
    return Stream.of(Lane.Name.values())
        .filter(name -> setting.is(Text.word(name)))
        .findFirst()
        .orElseThrow(() -> setting.invalid("auto, cuda or opencl"));
  }

  private static String architecture(Setting setting) {
    if (!setting.text().strip().matches("sm_\\d{2,3}[af]?")) {
      throw setting.invalid("native, or an architecture such as sm_90");
    }
    return setting.text().strip();
  }

  private static TuningPlan.Choice tuningChoice(Setting setting) {
    if (setting.is("auto")) {
      return TuningPlan.Choice.AUTO;
    }
    if (setting.is(NONE) || setting.is("off")) {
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

  /** Null for auto. */
  private static @Nullable List<Integer> sweepSizes(Setting setting) {
    if (setting.is("auto")) {
      return null;
    }
    if (setting.is(NONE)) {
      return List.of();
    }
    List<String> sizes = List.of(setting.text().split(",", -1));
    if (sizes.size() > MAX_SWEEP_POINTS
        || !sizes.stream().allMatch(size -> size.strip().matches("0*[1-9]\\d{0,8}"))) {
      throw setting.invalid(
          "auto, none, or up to "
              + MAX_SWEEP_POINTS
              + " sizes in MiB between commas, such as 64,256,1024");
    }
    return sizes.stream().map(String::strip).map(Integer::valueOf).distinct().sorted().toList();
  }
}
