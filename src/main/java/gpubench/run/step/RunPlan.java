package gpubench.run.step;

import static java.util.Objects.requireNonNull;

import gpubench.child.Target;
import gpubench.child.task.Measurement;
import gpubench.child.task.SampleSize;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.results.Ceiling;
import gpubench.results.Outcome;
import gpubench.results.PackId;
import gpubench.results.Preparation;
import gpubench.results.Provenance;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.StudyPoint;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a run is to do, validated. A null label is taken from the card's name. */
public record RunPlan(
    DeviceChoice devices,
    Target target,
    Pack pack,
    int datasetMib,
    int batches,
    TuningPlan tuning,
    boolean ceiling,
    @Nullable String label,
    Path out,
    List<Step<?>> steps,
    @Nullable StudyPoint study) {
  private static final double PROBED_SECONDS = 10;
  private static final double PROBED_SHARE_ON_A_GPU = 0.03;
  private static final long PROBE_LAUNCH_NANOS_ON_A_GPU = 25_000_000;

  /** Returns the same run as a point of a study, with its folder in that one. */
  public RunPlan as(StudyPoint point, Path folder) {
    return new RunPlan(
        devices, target, pack, datasetMib, batches, tuning, ceiling, label, folder, steps, point);
  }

  /** Returns the length of the raw run. */
  public double rawSeconds() {
    return 60 * (double) requireNonNull(options().get("minutes"));
  }

  /** Returns about how long all else takes. */
  public double otherSeconds() {
    return steps.stream().mapToDouble(step -> step.usualSeconds(this)).sum();
  }

  /** Returns the options as result.json has them. */
  public Map<String, Object> options() {
    Map<String, Object> options = new LinkedHashMap<>();
    options.put("lane", devices.lane() == null ? "auto" : Text.word(devices.lane()));
    options.put("device", devices.all() ? "all" : Objects.toString(devices.index(), "0"));
    options.put("binding", Text.word(target.binding()));
    options.put("cuda_arch", Objects.toString(target.cudaArchitecture(), "native"));
    options.compute("shape", (_, _) -> target.shape());
    options.put("batches", batches);
    options.put("dataset_mib", datasetMib);
    options.put("tune", tuning.honest().toString());
    options.put("tune_inline", tuning.inline().toString());
    options.compute("tune_seconds", (_, _) -> tuning.givenSeconds());
    options.put("quick", tuning.quick());
    options.put("ceiling", ceiling);
    options.put("launch_ms", (int) (LaunchLength.targetNanos() / 1_000_000));
    options.compute(Preparation.CACHED, (_, _) -> mayUseCachedKernels() ? true : null);
    steps.forEach(step -> options.putAll(step.options(this)));
    options.compute(StudyPoint.OPTION, (_, _) -> study);
    return options;
  }

  /**
   * The drivers' caches are off unless asked for, so that "build ms" does not depend on what ran
   * before.
   */
  public boolean mayUseCachedKernels() {
    return Setting.of("", null, "GPUBENCH_KERNEL_CACHE", System.getenv())
        .map(set -> set.integer(0, 1) == 1)
        .orElse(false);
  }

  /** Returns the run on one device, before any of its work. */
  public Run start(DeviceInfo device, Instant now) {
    List<StepResult> results = new ArrayList<>(List.of(Preparation.pending()));
    steps.forEach(step -> results.add(step.pending(this)));
    Map<String, Object> options = options();
    if (devices.leavesTheDeviceOpen()) {
      options.put("device", String.valueOf(device.index()));
    }
    return new Run(
        Run.RUNNING,
        null,
        labelOf(device),
        now.truncatedTo(ChronoUnit.SECONDS).toString(),
        List.of(),
        List.of(),
        options,
        device,
        PackId.of(pack, datasetMib),
        List.copyOf(results),
        Provenance.ofThisProcess());
  }

  /** Returns the row's first cell. Cards of one model need their numbers to be told apart. */
  public String cardOf(DeviceInfo device) {
    return (label == null ? "" : labelOf(device) + ": ")
        + device.title()
        + (devices.all() ? " #" + device.index() : "");
  }

  public SampleSize sampleSize() {
    return SampleSize.ofOtherRates(tuning.quick());
  }

  /**
   * Returns the probe's part in a step of about that length. A card's sensors cannot tell the
   * probe's watts from the hash's, and its timings are steady, so on a GPU the probe runs briefly.
   */
  public Measurement.@Nullable Probing probing(DeviceInfo device, double seconds, int trials) {
    if (!ceiling) {
      return null;
    }
    boolean gpu = device.kind() == DeviceInfo.Kind.GPU;
    double share = Math.min(gpu ? PROBED_SHARE_ON_A_GPU : 1, PROBED_SECONDS / seconds);
    long launchNanos =
        Math.min(
            gpu ? PROBE_LAUNCH_NANOS_ON_A_GPU : Long.MAX_VALUE, LaunchLength.targetNanos() / 2);
    return new Measurement.Probing(share, launchNanos, trials);
  }

  /** Returns the ceiling of a rate that the probe has not seen. */
  public Outcome<Ceiling> unprobed() {
    return ceiling ? Outcome.pending() : Outcome.ofSkipped("it was turned off");
  }

  private String labelOf(DeviceInfo device) {
    return (label != null ? label : device.defaultLabel())
        + (devices.all() ? "-" + device.index() : "");
  }
}
