package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.probe.Probe;
import gpubench.child.sensors.Recording;
import gpubench.child.timing.TimedKernel;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Measures one rate of the honest kernel, with the card's sensors and, if one is added, the probe
 * that gives its ceiling. Call {@link #time} once or several times, and then {@link #checkedRate}.
 */
public final class Measurement implements AutoCloseable {
  /**
   * The probe runs for {@code share} of the kernel's time, in launches of up to {@code
   * launchNanos}, after a search of so many trials.
   */
  public record Probing(double share, long launchNanos, int trials) {}

  public final Recording recording;
  private final DeviceContext context;
  private final PackHandle pack;
  private final int datasetMib;
  private final long launchNanos;
  private final TimedKernel timed;
  private @Nullable String whyNoCeiling;

  /** Each launch lasts up to {@code launchNanos}. */
  public Measurement(
      DeviceContext context, PackHandle pack, int datasetMib, SampleSize sample, long launchNanos) {
    this.context = context;
    this.pack = pack;
    this.datasetMib = datasetMib;
    this.launchNanos = launchNanos;
    recording = context.startRecording();
    timed =
        TimedKernel.lasting(launchNanos, context.verified(pack, Role.HONEST), datasetMib, sample);
    timed.setTelemetry(recording::summary);
  }

  /** Finds and proves the probe for this size, which then takes turns with the kernel. */
  public void addProbe(Probing probing) {
    try {
      long nanos = Math.min(launchNanos, probing.launchNanos());
      Probe probe = Probes.probeFor(pack, context);
      timed.alternateWith(
          probe.chosen(context.loaded(pack), datasetMib, probing.trials(), nanos), probing.share());
    } catch (StoppedException e) {
      throw e;
    } catch (BenchException e) {
      // The probe is gpubench's own kernel, so a failure of it costs only the ceiling.
      whyNoCeiling = e.getMessage();
    }
  }

  /** Times with the sensors on. Several calls add up. */
  public void time(Consumer<TimedKernel> timing) {
    timed.prepare();
    recording.during(() -> timing.accept(timed));
  }

  /** Checks a sample of the timed hashes and the device's tables, and returns the rate. */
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
