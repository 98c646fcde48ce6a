package gpubench.fleet;

import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Handles a job that is sent to another Slurm cluster, which every later command must name too. */
public final class SlurmCluster {
  private static final Pattern OPTION =
      Pattern.compile("(?s)(?:-M|--clusters?(?:=|\\s|$))\\s*(.*)");

  private SlurmCluster() {}

  /**
   * Returns sbatch's options, with the cluster as a final --clusters=NAME. The last option that
   * names a cluster counts, or else a variable.
   */
  public static List<String> spelledOut(List<String> options, Map<String, String> environment) {
    String cluster = null;
    for (String variable : List.of("SLURM_CLUSTERS", "SBATCH_CLUSTERS")) {
      if (!environment.getOrDefault(variable, "").isBlank()) {
        cluster = environment.get(variable);
      }
    }
    List<String> result = new ArrayList<>();
    for (String option : options) {
      Matcher named = OPTION.matcher(option);
      if (named.matches()) {
        cluster = named.group(1);
      } else {
        result.add(option);
      }
    }
    if (cluster != null) {
      if (cluster.equals("all") || !cluster.matches("[\\w.-]+")) {
        throw Text.invalid(
            "Slurm's cluster", cluster, "one cluster's name, as in --sbatch=--clusters=NAME");
      }
      result.add("--clusters=" + cluster);
    }
    return result;
  }

  /** Adds the cluster among sbatch's options, if any, to another of Slurm's commands. */
  static LocalProgram command(List<String> sbatchOptions, String... command) {
    return new LocalProgram(List.of(command))
        .withArguments(
            sbatchOptions.stream().filter(option -> option.startsWith("--clusters=")).toList());
  }
}
