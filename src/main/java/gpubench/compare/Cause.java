package gpubench.compare;

import org.jspecify.annotations.Nullable;

/** Why the raw rate is slower. {@code kind} is "kernel", "machine", "both" or "unknown". */
record Cause(String kind, String sentence) {
  /** What accounts for less of the fall than this is not named as a cause. */
  private static final double NOTABLE_PART = 1.0 / 3;

  private static final String SAME_KERNEL =
      "both runs have the same kernel source, tuning and compiler";

  /**
   * {@code raw} is the raw rate's change, and {@code kernel} its change against the probe. Either
   * one is slower.
   */
  static Cause of(
      Change raw, @Nullable Change kernel, @Nullable Control control, boolean sameKernel) {
    if (kernel == null || control == null) {
      return sameKernel
          ? new Cause("machine", "The machine is slower: " + SAME_KERNEL + ".")
          : new Cause(
              "unknown",
              "The runs cannot tell a slower kernel from a slower machine, since that takes a"
                  + " ceiling in both.");
    }
    double kernelFall = -Math.log1p(kernel.change());
    double machineFall = -Math.log(control.machineRatio());
    double notable = NOTABLE_PART * -Math.log1p(raw.change());
    boolean machineIsSlower = raw.regresses() && machineFall > notable;
    boolean kernelIsSlower =
        kernel.regresses() || kernelFall > Math.max(notable, control.noiseWithinTheRuns());
    String evidence =
        String.format(
            "the probe changed by %s, and the kernel by %s against the probe",
            Change.percent(control.machineRatio() - 1), Change.percent(kernel.change()));
    if (machineIsSlower && (sameKernel || !kernelIsSlower)) {
      return new Cause("machine", "The machine is slower: " + evidence + ".");
    }
    if (sameKernel) {
      return new Cause(
          "unknown",
          "The cause is unknown: "
              + evidence
              + ", although "
              + SAME_KERNEL
              + ". Check the device's core clock, which the probe hardly depends on.");
    }
    if (!kernelIsSlower || !control.sameDevice()) {
      return new Cause(
          "unknown",
          "The cause is unknown: "
              + evidence
              + (control.sameDevice()
                  ? ", which is within its noise."
                  : ", but on another device."));
    }
    return machineIsSlower
        ? new Cause("both", "Both the kernel and the machine are slower: " + evidence + ".")
        : new Cause("kernel", "The kernel is slower: " + evidence + ".");
  }
}
