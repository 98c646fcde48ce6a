package gpubench.run.step;

import gpubench.child.Target;
import gpubench.child.task.Tune.TuningLimit;
import gpubench.device.CompilerName;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.pack.algorithm.OwnMemoryAlgorithm;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The options of a run, with their values checked and their defaults filled in. The command line
 * builds this record once, and no code outside the package {@code cli} parses a flag.
 *
 * <p>The options do not name the pack to measure, so one record serves all the points of a study.
 * {@link #planFor} joins them with a pack:
 *
 * <pre>{@code
 * RunPlan first = options.planFor(argon2);
 * RunPlan second = options.withoutMemoryMap().planFor(scrypt);
 * }</pre>
 *
 * @param datasetMib the size to measure at, or null for the pack's own size
 * @param batches how many batches are timed for each rate but the raw run's
 * @param ceiling whether the probe measures the memory's limit beside each rate
 * @param label the run's name, or null to take it from the card's name
 */
public record RunOptions(
    DeviceChoice devices,
    Target target,
    @Nullable Integer datasetMib,
    TuningPlan tuning,
    int batches,
    boolean ceiling,
    RawRun raw,
    LaterSteps later,
    @Nullable String label,
    Path out) {

  /**
   * The options of the raw run, which measures the main rate.
   *
   * @param precision the relative error at which the raw run may end early, or null if it may not
   * @param pricePerHour the card's rent, or 0 if it is unknown
   */
  public record RawRun(double minutes, @Nullable Double precision, double pricePerHour) {}

  /**
   * The options of the steps after the raw run.
   *
   * @param sweep the sweep's sizes, or null for the usual sizes of the pack
   * @param storedPpm the shares of the dataset to store, in millionths
   */
  public record LaterSteps(
      boolean costs,
      @Nullable SweepSizes sweep,
      List<Integer> storedPpm,
      int programs,
      SweepSizes memoryMap,
      @Nullable Pack secondPack,
      boolean compileTimes,
      int compileSamples) {}

  /** Returns the plan for measuring a pack. Refuses a lane or a size that the pack lacks. */
  public RunPlan planFor(Pack pack) {
    return new RunPlan(this, pack, devicesFor(pack), datasetMibFor(pack), out, null, List.of());
  }

  /**
   * Returns the label for one device's results: the value of --label, or else the device's default.
   * If the user chose several devices, it ends in the device's number.
   */
  public String labelOf(DeviceInfo device) {
    return Objects.requireNonNullElse(label, device.defaultLabel())
        + (devices.asksForSeveral() ? "-" + device.index() : "");
  }

  /** Returns the user's choice of devices, narrowed to the pack's lane if it has only one. */
  public DeviceChoice devicesFor(Pack pack) {
    if (devices.lane() != null) {
      pack.requireKernelsFor(devices.lane());
    }
    Set<Lane.Name> lanes = pack.spec().recipes().keySet();
    return lanes.size() == 1 ? devices.onLane(lanes.iterator().next()) : devices;
  }

  /** Returns the size at which to measure a pack. Refuses a size at which it is not defined. */
  public int datasetMibFor(Pack pack) {
    if (datasetMib == null) {
      return pack.sizeMib();
    }
    Setting size = new Setting("--dataset-mib", datasetMib.toString());
    if (pack.spec().algorithm() instanceof OwnMemoryAlgorithm algorithm
        && pack.usesPerHashMemory()) {
      // The limit is Java's heap, which the user can raise.
      algorithm.requireRoom(datasetMib);
    } else if (pack.spec().maxDatasetMib() > 0) {
      size.mebibytes(1, pack.spec().maxDatasetMib());
    }
    Optional<String> objection = pack.objectionTo(datasetMib);
    if (objection.isPresent()) {
      int asked = datasetMib;
      int near = pack.algorithm().map(algorithm -> algorithm.sizeNear(asked)).orElse(asked);
      String instead = pack.objectionTo(near).isEmpty() ? near + " or " : "";
      throw size.invalid(instead + "left out, since " + objection.get());
    }
    return datasetMib;
  }

  /** Refuses a --dataset-mib that contradicts a --set or --vary with which the pack was made. */
  public void requireNoOtherSize(Pack pack, List<Setting> assignments) {
    for (Setting assignment : assignments) {
      if (datasetMibFor(pack) != pack.sizeMib()
          && Revision.setsTheSize(pack, Revision.nameIn(assignment))) {
        String given = assignment.origin() + " " + Text.oneLine(assignment.text());
        String wanted = "left out, since " + given + " gives pack " + pack.name() + " another size";
        throw Text.invalid("--dataset-mib", String.valueOf(datasetMib), wanted);
      }
    }
  }

  /** Returns the options for a study's later points. A memory map does not depend on the hash. */
  public RunOptions withoutMemoryMap() {
    return with(
        tuning,
        new LaterSteps(
            later.costs,
            later.sweep,
            later.storedPpm,
            later.programs,
            SweepSizes.NONE,
            later.secondPack,
            later.compileTimes,
            later.compileSamples));
  }

  /**
   * Returns the options for the repeat at a study's end, which leaves out every step that it can.
   *
   * @param variant the variant of the kernel to run, or null to choose it as the first run did
   */
  public RunOptions forTheRepeat(@Nullable Variant variant) {
    TuningPlan.Choice honest =
        variant == null ? tuning.honest() : new TuningPlan.Choice(false, variant);
    SweepSizes none = SweepSizes.NONE;
    return with(
        new TuningPlan(honest, TuningPlan.Choice.NONE, tuning.quick(), tuning.givenSeconds()),
        new LaterSteps(later.costs, none, List.of(), 1, none, null, false, later.compileSamples));
  }

  /**
   * Returns the options with some settings of the honest kernel pinned, beside any that --tune
   * pins.
   */
  public RunOptions pinning(Variant settings) {
    Variant pinned = tuning.honest().variant();
    Map<String, Integer> all = new LinkedHashMap<>(pinned.settings());
    all.putAll(settings.settings());
    Variant both = new Variant(settings.shape() == null ? pinned.shape() : settings.shape(), all);
    TuningPlan.Choice honest = new TuningPlan.Choice(false, both);
    return with(
        new TuningPlan(honest, tuning.inline(), tuning.quick(), tuning.givenSeconds()), later);
  }

  /** Returns the options for building the kernels with that compiler, and so on its lane. */
  public RunOptions compiledBy(CompilerName compiler) {
    DeviceChoice onItsLane = devices.onLane(compiler.lane);
    Target forced =
        new Target(target.binding(), target.cudaArchitecture(), target.shape(), compiler);
    return new RunOptions(
        onItsLane, forced, datasetMib, tuning, batches, ceiling, raw, later, label, out);
  }

  private RunOptions with(TuningPlan newTuning, LaterSteps newSteps) {
    return new RunOptions(
        devices, target, datasetMib, newTuning, batches, ceiling, raw, newSteps, label, out);
  }

  /**
   * How the honest and the inline kernel are tuned: --tune, --tune-inline and --tune-seconds.
   *
   * @param quick whether the run is --quick, which shortens the default time for tuning
   * @param givenSeconds the value of --tune-seconds, or null for the default
   */
  public record TuningPlan(
      Choice honest, Choice inline, boolean quick, @Nullable Double givenSeconds) {
    private static final double QUICK_SECONDS = 5;
    private static final double GPU_SECONDS = 10;
    private static final double OTHER_SECONDS = 20;
    private static final double HONEST_SHARE = 0.6;

    /** Either a search for the fastest variant of a kernel, or one fixed variant. */
    public record Choice(boolean search, Variant variant) {
      public static final Choice AUTO = new Choice(true, Variant.DEFAULT);
      public static final Choice NONE = new Choice(false, Variant.DEFAULT);

      /** Reads what {@link #toString} writes. */
      public static Choice parse(Setting value) {
        if (value.is("auto") || value.is("none")) {
          return value.is("auto") ? AUTO : NONE;
        }
        Variant variant = Variant.parse(value.text()).orElse(null);
        if (variant == null) {
          throw value.invalid(
              "auto, none, or settings between commas, such as group_size=256,lanes_per_thread=2");
        }
        if (variant.settings().size() + (variant.shape() == null ? 0 : 1) < value.items().size()) {
          throw value.invalid("settings that each occur once");
        }
        return new Choice(false, variant);
      }

      @Override
      public String toString() {
        return search ? "auto" : equals(NONE) ? "none" : variant.toString();
      }
    }

    /** Returns the time for both kernels' searches together. */
    public double seconds(DeviceInfo device) {
      return givenSeconds != null
          ? givenSeconds
          : quick
              ? QUICK_SECONDS
              : device.kind() == DeviceInfo.Kind.GPU ? GPU_SECONDS : OTHER_SECONDS;
    }

    /** Returns the limit for a search of that length. Only --tune-seconds also limits compiles. */
    public TuningLimit limit(double seconds) {
      return new TuningLimit(seconds, givenSeconds != null);
    }

    /** Returns the time for the honest kernel's search. The inline kernel gets the remainder. */
    public double honestSeconds(DeviceInfo device, Pack pack) {
      return seconds(device) * (pack.usesPerHashMemory() ? 1 : HONEST_SHARE);
    }
  }
}
