package gpubench.fleet;

import gpubench.compare.Comparison;
import gpubench.run.RunPlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a fleet was asked for, as its folder keeps it for {@code --resume}. Paths are
 * absolute. {@code slurmOptions} are null for hosts that ssh reaches, and a null {@code
 * waitSeconds} has no end.
 */
public record FleetPlan(
    List<Target> targets,
    Run run,
    @Nullable String sshConfig,
    String remoteParent,
    @Nullable List<String> slurmOptions,
    int parallel,
    @Nullable Double waitSeconds,
    @Nullable String baseline,
    Comparison.Rules rules,
    boolean uploads) {
  /** A host, or a Slurm job, which may be tied to a node. */
  public record Target(String label, @Nullable Address address, @Nullable String node) {}

  /** What every host runs. {@code options} leave out the label and the packs that are sent. */
  public record Run(
      List<String> options,
      String labelPrefix,
      double rawSeconds,
      double otherSeconds,
      long deadlineSeconds) {
    private static final int SECONDS_PER_STEP = 5;
    private static final double SECONDS_PER_BATCH = 0.3;
    private static final int SIZES_OF_AN_AUTOMATIC_SWEEP = 16;
    private static final int SPARE_SECONDS = 600;

    /**
     * The deadline allows the steps around the raw run three times their usual length, and ten
     * minutes on top.
     */
    public static Run of(
        RunPlan plan, List<String> options, String labelPrefix, @Nullable Double deadlineSeconds) {
      int steps =
          3 + (plan.sweepMib() == null ? SIZES_OF_AN_AUTOMATIC_SWEEP : plan.sweepMib().size());
      double raw = 60 * plan.minutes();
      double other =
          steps * (SECONDS_PER_STEP + SECONDS_PER_BATCH * plan.batches())
              + SECONDS_PER_STEP * (1 + plan.compileSamples());
      return new Run(
          options,
          labelPrefix,
          raw,
          other,
          (long)
              Math.ceil(
                  deadlineSeconds != null
                      ? deadlineSeconds
                      : 1.1 * raw + 3 * other + SPARE_SECONDS));
    }
  }
}
