package gpubench.results.compare;

import gpubench.pack.recipe.Role;
import gpubench.results.Ceiling;
import gpubench.results.Doubt;
import gpubench.results.Metric;
import gpubench.results.Preparation;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.Tag;
import gpubench.results.compare.MachineNoise.Margin;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
    static @Nullable Side of(Run run) {
      Rate rate = run.rate().orElseThrow();
      Ceiling ceiling = rate.probed().orElse(null);
      if (ceiling == null || ceiling.readsPerS() <= 0 || !rate.isTrusted()) {
        return null;
      }
      // With too few launches of the probe, the ratio is as uncertain as the rate.
      Double noise = ceiling.fractionCi95Relative();
      return new Side(rate, ceiling, noise != null ? noise : rate.noise());
    }

    /** Unlike the share of the ceiling, this does not depend on how many reads a kernel makes. */
    Metric hashesPerMillionReads() {
      double value = 1e12 * rate.mhashPerS() / ceiling.readsPerS();
      Metric metric = Metric.of(Tag.RAW_RATE, value).labelled("raw against the probe");
      return metric.in("hashes per million reads").within(noise);
    }
  }

  /** Returns null unless both runs have a trusted rate, and the same kind of probe. */
  static @Nullable Control of(Run base, Run later) {
    Side before = Side.of(base);
    Side after = Side.of(later);
    if (before == null
        || after == null
        || before.ceiling.readBytes() != after.ceiling.readBytes()) {
      return null;
    }
    boolean sameDevice = base.device().title().equals(later.device().title());
    return new Control(before, after, sameDevice, haveTheSameSource(base, later));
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
    Metric before = base.hashesPerMillionReads();
    Metric after = later.hashesPerMillionReads();
    return Change.of(before, after, Margin.eitherWay(noise), threshold, probeDecides || rateFell);
  }

  /** Why the raw rate is slower. {@code kind} is "kernel", "machine", "both" or "unknown". */
  record Cause(String kind, String sentence) {
    /** A cause must explain at least this share of the slowdown. */
    private static final double NOTABLE_PART = 1.0 / 3;

    private static final String SAME_KERNEL =
        "both runs have the same kernel source, tuning and compiler";

    /**
     * {@code raw} is the raw rate's change, and {@code kernel} its change against the probe. At
     * least one of them is slower.
     */
    static Cause of(
        Change raw, @Nullable Change kernel, @Nullable Control control, Run base, Run later) {
      boolean sameSource = haveTheSameSource(base, later);
      boolean sameKernel = sameSource && honestVariant(base).equals(honestVariant(later));
      String marks = cardMarks(later);
      if (!marks.isEmpty() && !marks.equals(cardMarks(base))) {
        // A lower core clock slows a kernel more than the probe, so the probe cannot rule that out.
        String marked = "the new run is marked " + marks;
        return sameSource
            ? new Cause("machine", "The machine is slower: " + marked + ".")
            : unknown("the kernel differs and " + marked, "");
      }
      if (kernel == null || control == null) {
        return sameKernel
            ? new Cause("machine", "The machine is slower, since " + SAME_KERNEL + ".")
            : unknown("at least one run has no ceiling to compare the kernel with", "");
      }
      double kernelFall = -Math.log1p(kernel.change());
      double machineFall = -Math.log(control.machineRatio());
      double notable = NOTABLE_PART * -Math.log1p(raw.change());
      boolean machineIsSlower = raw.regresses() && machineFall > notable;
      boolean kernelIsSlower =
          kernel.regresses() || kernelFall > Math.max(notable, control.noiseWithinTheRuns());
      String evidence =
          String.format(
              " The probe's rate changed by %s, and the kernel's rate against the probe by %s.",
              Change.percent(control.machineRatio() - 1), Change.percent(kernel.change()));
      if (machineIsSlower && (sameKernel || !kernelIsSlower)) {
        return new Cause("machine", "The machine is slower." + evidence);
      }
      if (sameKernel) {
        return unknown(
            SAME_KERNEL,
            evidence + " Check the device's core clock, which the probe hardly depends on.");
      }
      if (!control.sameDevice()) {
        return unknown("both the kernel and the device differ", evidence);
      }
      if (!kernelIsSlower) {
        return unknown("the timings against the probe are too noisy", evidence);
      }
      // The machine counts as a second cause only if its own slowdown exceeds the noise.
      return machineIsSlower && machineFall > raw.noiseAbove()
          ? new Cause("both", "Both the kernel and the machine are slower." + evidence)
          : new Cause("kernel", "The kernel is slower." + evidence);
    }

    /** Returns "shared", "throttled" or both, if the raw run has those doubts. */
    private static String cardMarks(Run run) {
      return run.doubtKinds(
          doubt ->
              doubt.affectsTheRawRate()
                  && (doubt.is(Doubt.Kind.SHARED) || doubt.is(Doubt.Kind.THROTTLED)));
    }

    private static Cause unknown(String reason, String evidence) {
      return new Cause("unknown", "The cause is unknown, because " + reason + "." + evidence);
    }
  }

  /** Whether both runs built the same source, with the same options and the same compiler. */
  private static boolean haveTheSameSource(Run base, Run later) {
    return base.pack().sha256().equals(later.pack().sha256())
        && base.driverAndToolkit().equals(later.driverAndToolkit())
        && Stream.of("tune", "shape", "cuda_arch")
            .allMatch(name -> Objects.equals(base.options().get(name), later.options().get(name)));
  }

  private static String honestVariant(Run run) {
    return run.result(Preparation.class).choice(Role.HONEST.name());
  }
}
