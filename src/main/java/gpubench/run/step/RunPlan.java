package gpubench.run.step;

import gpubench.child.Target;
import gpubench.child.task.SampleSize;
import gpubench.child.task.TimingTasks.Measurement;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.results.Ceiling;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.PackId;
import gpubench.results.Preparation;
import gpubench.results.Provenance;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.StudyPoint;
import gpubench.results.step.InlineResult;
import gpubench.results.step.RelativeResult;
import gpubench.run.step.RunOptions.TuningPlan;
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

/**
 * One run, checked and ready to start: the user's {@link RunOptions} together with the pack to
 * measure. {@link RunOptions#planFor} makes it, and every {@link Step} reads from it what to do, as
 * in {@code plan.later().programs()}. One plan serves all the devices of {@code --device all}.
 *
 * @param devices the user's choice, narrowed to the lanes for which the pack has kernels
 * @param datasetMib the size of the dataset, or of one hash's memory, at which the run measures
 * @param out the folder that gets the run's folder and its row
 * @param study the run's place in a study, or null for a run by itself
 * @param baselines the study's baseline on each card, if the run is to be timed in turns with it
 */
public record RunPlan(
    RunOptions options,
    Pack pack,
    DeviceChoice devices,
    int datasetMib,
    Path out,
    @Nullable StudyPoint study,
    List<Baseline> baselines) {
  /** Every step, in the order in which they run. */
  public static final List<Step> STEPS =
      List.of(
          new RawStep(MainRate.NAME),
          new CostsStep("costs"),
          new SweepStep("sweep"),
          new InlineStep(InlineResult.NAME),
          new TradeoffStep("stored part"),
          new ProgramsStep("programs"),
          new RelativeStep(RelativeResult.NAME),
          new MemoryStep("memory"),
          new SecondPackStep("second pack"),
          new CompileStep("compile times"));

  private static final double SET_UP_SECONDS = 4;
  private static final double CPU_SECONDS_FOR_A_GIB = 3;
  private static final double PROBED_SECONDS = 10;
  private static final double PROBED_SHARE_ON_A_GPU = 0.03;
  private static final double PROBED_SHARE_ON_A_CPU = 0.25;
  private static final long PROBE_LAUNCH_NANOS_ON_A_GPU = 25_000_000;

  /** Returns this plan as a point of a study, whose run folder goes into {@code folder}. */
  public RunPlan as(StudyPoint point, Path folder) {
    return new RunPlan(options, pack, devices, datasetMib, folder, point, baselines);
  }

  public RunPlan inTurnsWith(List<Baseline> others) {
    return new RunPlan(options, pack, devices, datasetMib, out, study, others);
  }

  public Target target() {
    return options.target();
  }

  public TuningPlan tuning() {
    return options.tuning();
  }

  public int batches() {
    return options.batches();
  }

  public RunOptions.LaterSteps later() {
    return options.later();
  }

  /** Returns the sweep's sizes, each moved to the nearest size at which the hash is defined. */
  SweepSizes sweep() {
    SweepSizes usual = pack.usesPerHashMemory() ? SweepSizes.OF_ONE_HASH : SweepSizes.OF_A_DATASET;
    return Objects.requireNonNullElse(later().sweep(), usual).suiting(pack);
  }

  /** Returns the length of the raw run. */
  public double rawSeconds() {
    return 60 * options.raw().minutes();
  }

  /** Estimates the length of the whole run. */
  public double usualSeconds(DeviceInfo device) {
    return setUpSeconds(device) + tuningSeconds(device) + rawSeconds() + otherSeconds();
  }

  /** Estimates the time for building the kernels and the dataset, and for the gate. */
  public double setUpSeconds(DeviceInfo device) {
    boolean cpu = device.kind() == DeviceInfo.Kind.CPU;
    return SET_UP_SECONDS + (cpu ? CPU_SECONDS_FOR_A_GIB * datasetMib / 1024 : 0);
  }

  public double tuningSeconds(DeviceInfo device) {
    return tuning().honest().search() ? tuning().seconds(device) : 0;
  }

  /** Estimates the length of the steps, without the raw run's minutes. */
  public double otherSeconds() {
    return STEPS.stream().mapToDouble(step -> step.usualSeconds(this)).sum();
  }

  /** Returns the options as result.json has them. */
  public Map<String, Object> storedOptions() {
    Map<String, Object> stored = new LinkedHashMap<>();
    // compute() leaves out a value that is null.
    stored.put("lane", devices.lane() == null ? "auto" : Text.word(devices.lane()));
    stored.put("device", devices.leavesTheDeviceOpen() ? "0" : devices.deviceOption());
    stored.put("binding", Text.word(target().binding()));
    stored.put("cuda_arch", Objects.toString(target().cudaArchitecture(), "native"));
    stored.compute("shape", (_, _) -> target().shape());
    stored.put("batches", batches());
    stored.put("dataset_mib", datasetMib);
    stored.put("tune", tuning().honest().toString());
    stored.put("tune_inline", tuning().inline().toString());
    stored.compute("tune_seconds", (_, _) -> tuning().givenSeconds());
    stored.put("quick", tuning().quick());
    stored.put("ceiling", options.ceiling());
    stored.put("launch_ms", (int) (LaunchLength.targetNanos() / 1_000_000));
    stored.compute(Preparation.CACHED, (_, _) -> mayUseCachedKernels() ? true : null);
    stored.put("minutes", options.raw().minutes());
    stored.compute("precision", (_, _) -> options.raw().precision());
    stored.put("sweep", sweep().isAutomatic() ? "auto" : sweep().mib());
    stored.put("iter", later().compileSamples());
    stored.compute(StudyPoint.OPTION, (_, _) -> study);
    return stored;
  }

  /** Kernel caches are off by default, so that "build ms" does not depend on what ran before. */
  public boolean mayUseCachedKernels() {
    return Setting.ofVariable("GPUBENCH_KERNEL_CACHE", System.getenv())
        .map(set -> set.integer(0, 1) == 1)
        .orElse(false);
  }

  /** Returns the result of a run that has just started on a device, with every figure pending. */
  public Run start(DeviceInfo device, Instant now) {
    List<StepResult> results = new ArrayList<>(List.of(Preparation.pending()));
    STEPS.forEach(step -> results.add(step.pending(this)));
    Map<String, Object> stored = storedOptions();
    if (devices.leavesTheDeviceOpen()) {
      stored.put("device", String.valueOf(device.index()));
    }
    return new Run(
        Run.RUNNING,
        null,
        options.labelOf(device),
        now.truncatedTo(ChronoUnit.SECONDS).toString(),
        List.of(),
        List.of(),
        stored,
        device,
        PackId.of(pack, datasetMib),
        List.copyOf(results),
        Provenance.ofThisProcess());
  }

  /** Returns the row's first cell. Cards of one model need their numbers to be told apart. */
  public String cardOf(DeviceInfo device) {
    return (options.label() == null ? "" : options.labelOf(device) + ": ")
        + device.title()
        + (devices.asksForSeveral() ? " #" + device.index() : "");
  }

  public SampleSize sampleSize() {
    return SampleSize.ofOtherRates(tuning().quick());
  }

  /**
   * Returns how much the probe runs during a step of about this length, or null with --no-ceiling.
   * On a GPU it runs only briefly, since the sensors cannot tell its watts from the hash's, and
   * since its timings are steady there.
   */
  public Measurement.@Nullable Probing probing(DeviceInfo device, double seconds, int trials) {
    if (!options.ceiling()) {
      return null;
    }
    boolean gpu = device.kind() == DeviceInfo.Kind.GPU;
    double share =
        Math.min(gpu ? PROBED_SHARE_ON_A_GPU : PROBED_SHARE_ON_A_CPU, PROBED_SECONDS / seconds);
    long half = LaunchLength.targetNanos() / 2;
    long launchNanos = gpu ? Math.min(PROBE_LAUNCH_NANOS_ON_A_GPU, half) : half / 2;
    return new Measurement.Probing(share, launchNanos, trials);
  }

  /** Returns what stands for a ceiling before the probe has run. */
  public Outcome<Ceiling> unprobed() {
    return options.ceiling() ? Outcome.pending() : Outcome.ofSkipped("it was turned off");
  }
}
