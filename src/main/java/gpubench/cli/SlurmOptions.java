package gpubench.cli;

import gpubench.fleet.SlurmRequest;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
      converter = GpuCount.class,
      paramLabel = "N",
      description =
          "Slurm: GPUs on each node, all of which are measured (1, or 0 where it has none).")
  private @Nullable Integer gpus;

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

  static final class GpuCount extends Converters.Converter<Integer> {
    GpuCount() {
      super(value -> value.integer(0, 1024));
    }
  }

  SlurmRequest request() {
    for (String option : extraOptions) {
      if (!option.matches("(?s)-.+")) {
        throw Text.invalid(
            "--sbatch", option, "one option with its value, such as --sbatch=--account=lab");
      }
      // sbatch would take the later of the two.
      if ((partition != null && option.matches("(?s)(--partition[= ]|-p).*"))
          || ((gpus != null || gpuType != null) && option.matches("(?s)--gres[= ].*"))) {
        throw Text.invalid(
            "--sbatch", option, "left out, since --partition, --gpus or --gpu-type sets the same");
      }
    }
    if (nodes != null && !nodes.matches("\\w[\\w.,\\[\\]-]*")) {
      throw Text.invalid("--nodes", nodes, "a count, or names such as gpu[01-04]");
    }
    return new SlurmRequest(
        partition,
        Objects.toString(nodes, "1"),
        gpuType,
        gpus,
        SlurmRequest.withClusterSpelledOut(extraOptions, System.getenv()));
  }
}
