package gpubench.results.compare;

import gpubench.results.Ceiling;
import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.Tag;
import java.util.Optional;

/**
 * The probe as the control of two raw runs. The probe takes turns with the kernel, so a slower
 * machine slows both, while a slower kernel loses against the probe.
 */
record Control(Side base, Side later, boolean sameDevice, boolean sameSource) {
  /**
   * How much the kernel's rate against the probe varies between runs, on any device: the tuner and
   * the probe choose anew, and the dataset lands on other pages. See docs/performance.md.
   */
  private static final double KERNEL_NOISE_BETWEEN_RUNS = 0.15;

  /** One run's raw rate and its ceiling. {@code noise} is that of their ratio. */
  record Side(Rate rate, Ceiling ceiling, double noise) {
    static Optional<Side> of(Run run) {
      Rate rate = run.rate().orElseThrow();
      Ceiling ceiling = rate.probed().orElse(null);
      if (ceiling == null || ceiling.readsPerS() <= 0 || !rate.isTrusted()) {
        return Optional.empty();
      }
      // With too few launches of the probe, the ratio is as uncertain as the rate.
      Double noise = ceiling.fractionCi95Relative();
      return Optional.of(new Side(rate, ceiling, noise != null ? noise : rate.noise()));
    }

    /** Unlike the share of the ceiling, this does not depend on how many reads a kernel makes. */
    Metric hashesPerMillionReads() {
      double value = 1e12 * rate.mhashPerS() / ceiling.readsPerS();
      Metric metric = Metric.of(Tag.RAW_RATE, value).labelled("raw against the probe");
      return metric.in("hashes per million reads").within(noise);
    }
  }

  /** Returns empty unless both runs have a trusted rate, and the same kind of probe. */
  static Optional<Control> of(Run base, Run later) {
    Side before = Side.of(base).orElse(null);
    Side after = Side.of(later).orElse(null);
    if (before == null
        || after == null
        || before.ceiling.readBytes() != after.ceiling.readBytes()) {
      return Optional.empty();
    }
    boolean sameDevice = base.device().title().equals(later.device().title());
    return Optional.of(new Control(before, after, sameDevice, SetUp.sameSource(base, later)));
  }

  /** Returns the new probe's rate over the base's. */
  double machineRatio() {
    return later.ceiling.readsPerS() / base.ceiling.readsPerS();
  }

  /** Returns the noise of the kernel's change against the probe, as far as the runs show it. */
  double noiseWithinTheRuns() {
    return Math.hypot(base.noise, later.noise);
  }

  /** Returns the change of the kernel's rate, with the change of the probe's divided out. */
  Change kernelChange(double threshold) {
    double noise = Math.hypot(noiseWithinTheRuns(), KERNEL_NOISE_BETWEEN_RUNS);
    // The probe is a poor control for a compute-bound kernel, and across devices. And where the
    // source has not changed, the probe may simply have found a faster way. In those cases the raw
    // rate must also have fallen by more than the noise.
    boolean probeDecides = sameDevice && !sameSource && !base.ceiling.isFarAboveTheKernel();
    boolean rateFell = Math.log(later.rate.mhashPerS() / base.rate.mhashPerS()) < -noise;
    return Change.of(
        base.hashesPerMillionReads(),
        later.hashesPerMillionReads(),
        MachineNoise.Margin.eitherWay(noise),
        threshold,
        probeDecides || rateFell);
  }
}
