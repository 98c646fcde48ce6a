package gpubench.results.compare;

import gpubench.results.Doubt;
import gpubench.results.Run;
import org.jspecify.annotations.Nullable;

/** Why the raw rate is slower. {@code kind} is "kernel", "machine", "both" or "unknown". */
record Cause(String kind, String sentence) {
  /** A cause must explain at least this share of the slowdown. */
  private static final double NOTABLE_PART = 1.0 / 3;

  private static final String SAME_KERNEL =
      "both runs have the same kernel source, tuning and compiler";

  /**
   * {@code raw} is the raw rate's change, and {@code kernel} its change against the probe. At least
   * one of them is slower.
   */
  static Cause of(
      Change raw, @Nullable Change kernel, @Nullable Control control, Run base, Run later) {
    boolean sameKernel = SetUp.sameKernel(base, later);
    String marks = cardMarks(later);
    if (!marks.isEmpty() && !marks.equals(cardMarks(base))) {
      // A lower core clock slows a kernel more than the probe, so the probe cannot rule that out.
      String marked = "the new run is marked " + marks;
      return SetUp.sameSource(base, later)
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
