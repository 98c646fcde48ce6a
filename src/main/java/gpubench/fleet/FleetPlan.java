package gpubench.fleet;

import gpubench.fleet.SshConnection.SshAddress;
import gpubench.results.compare.Comparison;
import gpubench.run.HealthRun;
import gpubench.run.step.RunPlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a fleet was asked for, as its folder keeps it for {@code --resume}. Paths are
 * absolute. {@code slurmOptions} are null for hosts that ssh reaches, and a null {@code
 * waitSeconds} has no end.
 */
public record FleetPlan(
    List<Machine> targets,
    Workload run,
    @Nullable String sshConfig,
    String remoteParent,
    @Nullable List<String> slurmOptions,
    int parallel,
    @Nullable Double waitSeconds,
    @Nullable String baseline,
    Comparison.Rules rules,
    boolean uploads) {
  /** The first of the options, if the hosts run a study. */
  public static final String STUDY = "study";

  /** The first of the options, if the hosts run a health check. */
  public static final String HEALTH = "health";

  /** A host, or a Slurm job, which may be tied to a node. */
  public record Machine(String label, @Nullable SshAddress address, @Nullable String node) {}

  /** What every host runs. {@code options} leave out the label and the packs that are sent. */
  public record Workload(
      List<String> options,
      String labelPrefix,
      double rawSeconds,
      double otherSeconds,
      long deadlineSeconds) {
    private static final int SPARE_SECONDS = 600;
    private static final int SPARE_SECONDS_FOR_A_POINT = 120;

    public static Workload of(
        List<RunPlan> plans,
        List<String> options,
        String labelPrefix,
        @Nullable Double deadlineSeconds) {
      double raw = plans.stream().mapToDouble(RunPlan::rawSeconds).sum();
      double other = plans.stream().mapToDouble(RunPlan::otherSeconds).sum();
      long deadline = deadline(deadlineSeconds, raw, other, plans.size());
      return new Workload(options, labelPrefix, raw, other, deadline);
    }

    public static Workload ofAHealthCheck(
        double loadSeconds,
        List<String> options,
        String labelPrefix,
        @Nullable Double deadlineSeconds) {
      long deadline = deadline(deadlineSeconds, loadSeconds, HealthRun.OTHER_SECONDS, 1);
      return new Workload(options, labelPrefix, loadSeconds, HealthRun.OTHER_SECONDS, deadline);
    }

    /**
     * The default deadline allows the raw runs a tenth more than their length, the other steps six
     * times their estimate, and ten minutes on top.
     */
    private static long deadline(@Nullable Double given, double raw, double other, int runs) {
      double spare = SPARE_SECONDS + SPARE_SECONDS_FOR_A_POINT * (runs - 1);
      return (long) Math.ceil(given != null ? given : 1.1 * raw + 6 * other + spare);
    }

    boolean isAHealthCheck() {
      return options.indexOf(HEALTH) == 0;
    }

    boolean isStudy() {
      return options.indexOf(STUDY) == 0;
    }
  }
}
