package gpubench.cli;

import gpubench.fleet.SlurmCluster;
import gpubench.fleet.SlurmRequest;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a fleet asks of a cluster. */
final class SlurmOptions {
  @Option(
      names = "--partition",
      paramLabel = "P",
      description = "Slurm: the partition (the default one).")
  private @Nullable String partition;

  @Option(
      names = "--nodes",
      paramLabel = "N|LIST",
      description = "Slurm: how many nodes, or which, such as gpu[01-04]. Each gets a job (1).")
  private @Nullable String nodes;

  @Option(
      names = "--gpus",
      paramLabel = "N",
      description =
          "Slurm: GPUs on each node, all of which are measured (1, or 0 where it has none).")
  private @Nullable String gpus;

  @Option(
      names = "--gpu-type",
      paramLabel = "T",
      description = "Slurm: their type, as sinfo names it (any).")
  private @Nullable String gpuType;

  @Option(
      names = "--sbatch",
      paramLabel = "OPTION",
      description =
          "Slurm: one more option for sbatch, as in --sbatch=--account=lab. Repeat it for several.")
  private List<String> extraOptions = new ArrayList<>();

  boolean anyGiven() {
    return Stream.of(partition, nodes, gpus, gpuType).anyMatch(Objects::nonNull)
        || !extraOptions.isEmpty();
  }

  SlurmRequest request() {
    for (String option : extraOptions) {
      if (!option.matches("(?s)-.+")) {
        throw Text.invalid(
            "--sbatch", option, "one option with its value, such as --sbatch=--account=lab");
      }
    }
    if (nodes != null && !nodes.matches("\\w[\\w.,\\[\\]-]*")) {
      throw Text.invalid("--nodes", nodes, "a count, or names such as gpu[01-04]");
    }
    return new SlurmRequest(
        partition,
        Objects.toString(nodes, "1"),
        gpuType,
        Setting.of("--gpus", gpus).map(set -> set.integer(0, 1024)).orElse(null),
        SlurmCluster.spelledOut(extraOptions, System.getenv()));
  }
}
