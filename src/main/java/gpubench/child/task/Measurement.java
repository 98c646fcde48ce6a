package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.sensors.Recording;
import gpubench.child.timing.TimedKernel;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rate of the honest kernel in the making: its launches, its sensors and its probe. */
public final class Measurement implements AutoCloseable {
  /**
   * The probe runs for {@code share} of the kernel's time, in launches of up to {@code
   * launchNanos}, after a search of so many trials.
   */
  public record Probing(double share, long launchNanos, int trials) {}

  /** Without {@code probing} no probe takes turns with the kernel. */
  public record Plan(SampleSize sample, @Nullable Probing probing) {}

  public final Recording recording;
  private final DeviceContext context;
  private final PackHandle pack;
  private final int datasetMib;
  private final long launchNanos;
  private final TimedKernel timed;
  private @Nullable String whyNoCeiling;

  public Measurement(DeviceContext context, PackHandle pack, int datasetMib, Plan plan) {
    this(context, pack, datasetMib, plan, LaunchLength.targetNanos());
  }

  /** Launches last up to that long, which may be less than usual. */
  public Measurement(
      DeviceContext context, PackHandle pack, int datasetMib, Plan plan, long launchNanos) {
    this.context = context;
    this.pack = pack;
    this.datasetMib = datasetMib;
    this.launchNanos = launchNanos;
    recording = context.startRecording();
    timed =
        TimedKernel.lasting(
            launchNanos, context.verified(pack, Role.HONEST), datasetMib, plan.sample());
    timed.setTelemetry(recording::summary);
    Probing probing = plan.probing();
    if (probing != null) {
      addProbe(probing);
    }
  }

  /** Finds and proves the probe for this size, which then takes turns with the kernel. */
  void addProbe(Probing probing) {
    try {
      timed.alternateWith(
          Probes.probeFor(pack, context)
              .chosen(
                  context.loaded(pack),
                  datasetMib,
                  probing.trials(),
                  Math.min(launchNanos, probing.launchNanos())),
          probing.share());
    } catch (StoppedException e) {
      throw e;
    } catch (BenchException e) {
      // The probe is gpubench's own kernel, so a failure of it costs only the fraction.
      whyNoCeiling = e.getMessage();
    }
  }

  /** Times with the sensors on. Several calls add up. */
  public void time(Consumer<TimedKernel> timing) {
    timed.prepare();
    recording.during(() -> timing.accept(timed));
  }

  /** Checks the hashes and the memory. */
  public Rate checkedRate() {
    Rate rate = timed.checkedRate();
    return whyNoCeiling == null
        ? rate
        : rate.with(rate.telemetry(), Outcome.ofSkipped(whyNoCeiling));
  }

  @Override
  public void close() {
    timed.close();
  }
}
